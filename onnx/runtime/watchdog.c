/*
 * Stopping ONNX Runtime when the backend has an interrupt to serve.
 *
 * ONNX Runtime makes no callbacks, but it looks at a flag between two operators. One of
 * PostgreSQL's timeouts polls for interrupts and sets that flag, so no thread is needed.
 *
 * A cancel stops the work at once. Of most other interrupts it is not known whether they end the
 * statement until they are served, and if they do not, the work has to start again. So they wait a
 * little first, and longer after each restart: work is finished even if they keep coming.
 */
#include "onnx/runtime/watchdog.h"

#include "miscadmin.h"
#include "utils/timeout.h"

#define POLL_MILLISECONDS 10
#define FIRST_PATIENCE_POLLS 10
#define MOST_PATIENCE_POLLS (1 << 24)

static TimeoutId timeout = MAX_TIMEOUTS;
static const WatchedWork *volatile watched;
static volatile sig_atomic_t polls_left;
static volatile sig_atomic_t has_stopped;
/* False while interrupts are held. The handler cannot tell, since it holds them itself. */
static volatile sig_atomic_t may_stop;

static bool
statement_must_end(void)
{
#if PG_VERSION_NUM >= 170000
	if (TransactionTimeoutPending)
		return true;
#endif
	return QueryCancelPending || ProcDiePending;
}

/* Runs in the handler of SIGALRM. */
static void
poll_interrupts(void)
{
	if (InterruptPending && may_stop && (statement_must_end() || --polls_left <= 0))
	{
		watched->set_stop_flag(watched->argument, true);
		has_stopped = true;
	}
	else
		enable_timeout_after(timeout, POLL_MILLISECONDS);
}

bool
watchdog_perform(Context *cx, const WatchedWork *work, OrtStatus **status)
{
	if (timeout == MAX_TIMEOUTS)
		timeout = RegisterTimeout(USER_TIMEOUT, poll_interrupts);
	for (int patience = FIRST_PATIENCE_POLLS;; patience = Min(4 * patience, MOST_PATIENCE_POLLS))
	{
		TRY(context_continue(cx));
		watched = work;
		polls_left = patience;
		has_stopped = false;
		may_stop = INTERRUPTS_CAN_BE_PROCESSED();
		enable_timeout_after(timeout, POLL_MILLISECONDS);
		*status = work->perform(work->argument);
		disable_timeout(timeout, false);
		watched = NULL;
		if (has_stopped)
			work->set_stop_flag(work->argument, false);
		if (*status == NULL || !has_stopped)
			return true;
		ort->ReleaseStatus(*status);
	}
}
