/* Reading a batch from the node's child, and making its calls. */
#include "pg/batch/state.h"

#include "pg/settings.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/resowner.h"

#define MAX_BATCH_ROWS 65536

static size_t
memory_limit(void)
{
	return (size_t) work_mem * 1024;
}

static void
copy_row(Context *cx, BatchState *state, TupleTableSlot *slot)
{
	RowBuffer *buffer = &state->buffer;

	slot_getsomeattrs(slot, state->last_source);
	for (int i = 0; i < state->copied_count; i++)
	{
		BufferColumn *column = &buffer->columns[i];
		Datum value = slot->tts_values[state->sources[i]];
		bool is_null = slot->tts_isnull[state->sources[i]];

		if (column->length == -1 && !is_null)
			guess_next_row(cx, &column->lookahead, (struct varlena *) DatumGetPointer(value));
		prefetch_next_row(cx, 2);
		buffer_set(buffer, column, buffer->rows, value, is_null);
	}
	prefetch_next_row(cx, 1);
	buffer->rows++;
}

/* The copies may take half of the memory. The calls get what is left. */
static void
read_rows(BatchState *state)
{
	BEGIN_CALL(cx);
	RowBuffer *buffer = &state->buffer;
	PlanState *child = outerPlanState(state);

	buffer_reset(buffer, state->next_size);
	while (buffer->rows < state->next_size &&
		   (buffer->rows == 0 || buffer->bytes < memory_limit() / 2))
	{
		TupleTableSlot *slot = ExecProcNode(child);

		if (TupIsNull(slot))
		{
			state->child_is_exhausted = true;
			return;
		}
		copy_row(cx, state, slot);
	}
}

/* How far prepare_rows() has come. It lives in memory, since an error jumps out of that function.
 */
typedef struct Progress
{
	int examined;
	int kept;
} Progress;

/* Applies the early quals and fills the computed columns. Rows that pass move to the front. */
static void
prepare_rows(BatchState *state, Progress *progress)
{
	RowBuffer *buffer = &state->buffer;
	ExprContext *context = state->base.ss.ps.ps_ExprContext;

	for (; progress->examined < buffer->rows && buffer->bytes < memory_limit();
		 progress->examined++)
	{
		CHECK_FOR_INTERRUPTS();
		ResetExprContext(context);
		buffer_load(buffer, progress->examined, context->ecxt_scantuple, state->copied_count);
		if (!ExecQual(state->early_qual, context))
		{
			InstrCountFiltered1(state, 1);
			continue;
		}
		for (int i = 0; i < state->computed_count; i++)
		{
			bool is_null = false;
			Datum value = ExecEvalExprSwitchContext(state->computed[i], context, &is_null);

			buffer_set(buffer, &buffer->columns[state->copied_count + i], progress->kept, value,
					   is_null);
		}
		buffer_move_row(buffer, progress->kept++, progress->examined, state->copied_count);
	}
}

/* An error that the values of one row can cause, unlike a cancel or a damaged table. */
static bool
is_error_of_row(int sqlstate)
{
	return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_DATA_EXCEPTION ||
		   ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_PROGRAM_LIMIT_EXCEEDED ||
		   sqlstate == ERRCODE_FEATURE_NOT_SUPPORTED;
}

/* Stops at a row that raises an error. That row raises it again if it comes to be due. */
static void
prepare_rows_until_error(BatchState *state, Progress *progress)
{
	MemoryContext memory = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(memory);
	PG_TRY();
	{
		prepare_rows(state, progress);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(state->buffer.memory);

		ErrorData *error = CopyErrorData();

		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
		MemoryContextSwitchTo(memory);
		CurrentResourceOwner = owner;
		if (!is_error_of_row(error->sqlerrcode))
			ReThrowError(error);
	}
	PG_END_TRY();
	MemoryContextSwitchTo(memory);
	CurrentResourceOwner = owner;
}

/* Returns how many rows are ready for the calls. Those that were not examined follow them. */
static int
prepare_batch(BatchState *state)
{
	RowBuffer *buffer = &state->buffer;

	if (state->early_qual == NULL && state->computed_count == 0)
		return buffer->rows;

	Progress *progress = MemoryContextAllocZero(buffer->memory, sizeof(Progress));
	int rows = 0;

	if (state->may_fail)
		prepare_rows_until_error(state, progress);
	else
		prepare_rows(state, progress);
	for (rows = progress->kept; progress->examined < buffer->rows; rows++)
		buffer_move_row(buffer, rows, progress->examined++, state->copied_count);
	buffer->rows = rows;
	return progress->kept;
}

static BatchArgument
argument_of(BatchState *state, const BatchCall *call, int index)
{
	if (call->columns[index] >= 0)
	{
		const BufferColumn *column = &state->buffer.columns[call->columns[index]];

		return (BatchArgument){column->values, column->is_uniform};
	}

	NullableDatum *shared = &call->fcinfo->args[index];

	shared->value = ExecEvalExprSwitchContext(call->shared[index], state->base.ss.ps.ps_ExprContext,
											  &shared->isnull);
	return (BatchArgument){shared, true};
}

/* An undone row gets NULL in the call's column, which a later call may take as an argument. */
static Batch
make_call(BatchState *state, int index, int rows, size_t memory)
{
	const BatchCall *call = &state->calls[index];
	BufferColumn *column =
		&state->buffer.columns[state->copied_count + state->computed_count + index];
	BatchArgument *arguments = palloc(sizeof(BatchArgument) * (size_t) call->fcinfo->nargs);
	Batch batch = {.fcinfo = call->fcinfo,
				   .rows = rows,
				   .arguments = arguments,
				   .memory_limit = memory,
				   .results = column->values,
				   .is_done = palloc0((size_t) rows)};

	for (int i = 0; i < call->fcinfo->nargs; i++)
		arguments[i] = argument_of(state, call, i);
	column->is_uniform = false;
	call->function(&batch);
	for (int row = 0; row < rows; row++)
		if (!batch.is_done[row])
		{
			column->values[row] = (NullableDatum){0, true};
			state->is_done[row] = false;
		}
	return batch;
}

/* A row is done only if all of its calls are. So the node gives up as soon as one call does. */
static void
make_calls(BatchState *state, int rows, int rows_read)
{
	RowBuffer *buffer = &state->buffer;
	size_t memory = memory_limit() - Min(buffer->bytes, memory_limit());
	size_t row_bytes = buffer->bytes / (size_t) rows_read;
	size_t wanted = 0;

	for (int i = 0; i < state->call_count && !state->has_given_up; i++)
	{
		Batch batch = make_call(state, i, rows, memory);

		state->has_given_up = batch.wanted_rows == 0;
		memory -= Min(batch.row_bytes * (size_t) rows, memory);
		row_bytes += batch.row_bytes * (size_t) rows / (size_t) rows_read;
		wanted = Max(wanted, (size_t) batch.wanted_rows);
	}
	/* The early quals will drop a like share of the next batch. */
	wanted = Min(wanted * (size_t) rows_read / (size_t) rows, MAX_BATCH_ROWS);
	wanted = Min(wanted, memory_limit() / 8 * 7 / Max(row_bytes, 1));
	state->next_size = (int) Min(wanted, 2 * (size_t) state->next_size);
	state->has_given_up |= state->next_size < 2;
}

void
batch_fill(BatchState *state)
{
	RowBuffer *buffer = &state->buffer;

	state->next_row = 0;
	read_rows(state);

	int rows_read = buffer->rows;
	int rows = rows_read > 0 ? prepare_batch(state) : 0;
	MemoryContext before = MemoryContextSwitchTo(buffer->memory);

	state->is_done = palloc0((size_t) buffer->rows);
	for (int row = 0; row < rows; row++)
		state->is_done[row] = true;
	ResetExprContext(state->base.ss.ps.ps_ExprContext);
	if (rows > 0)
		make_calls(state, rows, rows_read);
	for (int row = 0; row < rows; row++)
	{
		state->is_done[row] &= !state->has_given_up;
		statistics.batched_rows += state->is_done[row];
	}
	MemoryContextSwitchTo(before);
}
