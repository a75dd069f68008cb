/*
 * Serving PostgreSQL's interrupts while the core runs.
 *
 * Only ProcessInterrupts() knows whether an interrupt is harmless, as a barrier is, or ends the
 * statement. So it is called from inside the core's loops. An error that it throws must not jump
 * through them: it is caught and kept until the core has returned, and then thrown again. No
 * subtransaction is needed, because the core uses nothing of the server but its allocator
 * meanwhile.
 *
 * A FATAL error ends the process where it is raised. That is safe, because the core never checks
 * for interrupts from inside BLAS or CUDA.
 */
#include "pg/interrupts.h"

#include "libpq/pqsignal.h"
#include "miscadmin.h"
#include "utils/memutils.h"

/* Why the call was last told to stop. NULL for a cancel or terminate request, left pending. */
static ErrorData *caught_error;

/* Returns the error that an interrupt threw, or NULL. */
static ErrorData *
serve_interrupts(void)
{
	MemoryContext caller_memory = CurrentMemoryContext;
	ErrorData *volatile error = NULL;
	sigset_t caller_signals;

	/* The core blocks signals around GPU work, but serving an interrupt may wait for one. */
	sigprocmask(SIG_SETMASK, &UnBlockSig, &caller_signals);
	PG_TRY();
	{
		CHECK_FOR_INTERRUPTS();
	}
	PG_CATCH();
	{
		/* The caller may reset its own memory before it raises the error. */
		MemoryContextSwitchTo(TopTransactionContext);
		error = CopyErrorData();
		FlushErrorState();
		MemoryContextSwitchTo(caller_memory);

		/*
		 * ProcessInterrupts() cleared this flag, and threw before it had looked at every kind of
		 * interrupt. A barrier that came with a cancel would wait until some other signal arrived.
		 */
		InterruptPending = true;
	}
	PG_END_TRY();
	sigprocmask(SIG_SETMASK, &caller_signals, NULL);
	return error;
}

bool
interrupts_stop_call(void)
{
	if (likely(!INTERRUPTS_PENDING_CONDITION()) || !INTERRUPTS_CAN_BE_PROCESSED())
		return false;

	/* These two always end the call, so the core can return and free its memory first. */
	bool must_stop = QueryCancelPending || ProcDiePending;
	ErrorData *error = must_stop ? NULL : serve_interrupts();

	if (!must_stop && error == NULL)
		return false;
	caught_error = error;
	return true;
}

void
interrupts_raise(void)
{
	ErrorData *error = caught_error != NULL ? caught_error : serve_interrupts();

	caught_error = NULL;
	if (error == NULL)
		elog(ERROR, "tensor call was stopped, but no interrupt is pending");
	ReThrowError(error);
}
