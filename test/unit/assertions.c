/* A false assertion stops a sanitizer build, and no other. */
#include "support/support.h"

#include "core/base/selection.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__) || defined(WITH_ASSERTIONS)
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

/* Selects from an axis of length 4 in a child process. No memory is at stake if that goes on. */
static bool
selecting_aborts(i32 count)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0)
	{
		Selection selection = select_all(&(Shape){1, {4}});

		setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
		close(STDERR_FILENO);
		select_range(&selection, 0, 0, count);
		_exit(0);
	}
	check(child > 0 && waitpid(child, &status, 0) == child, "no child process");
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

int
main(void)
{
	check(!selecting_aborts(4), "a true assertion stopped the process");
	check(selecting_aborts(5) == IS_SANITIZED, "a false assertion did the wrong thing");
	end_test(IS_SANITIZED ? "a false assertion stops this build"
						  : "this build checks no assertion");
	return report_tests();
}
