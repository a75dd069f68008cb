/* Loading libraries that start threads, in a process whose signals must reach only one. */
#pragma once

#include <signal.h>

/* A thread inherits the signal mask of the one that starts it. */
static inline sigset_t
signals_block(void)
{
	sigset_t all;
	sigset_t before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	return before;
}

static inline void
signals_restore(const sigset_t *before)
{
	pthread_sigmask(SIG_SETMASK, before, NULL);
}
