/* Reading a batch from the node's child, and computing its derived columns. */
#include "pg/batch/state.h"

#include "pg/settings.h"

#include "miscadmin.h"

#define MAX_BATCH_ROWS 65536

static size_t
memory_limit(void)
{
	return (size_t) work_mem * 1024;
}

static void
copy_row(BatchState *state, TupleTableSlot *slot)
{
	RowBuffer *buffer = &state->buffer;

	slot_getsomeattrs(slot, state->last_source);
	for (int i = 0; i < state->copied_count; i++)
	{
		BufferColumn *column = &buffer->columns[i];
		Datum value = slot->tts_values[state->sources[i]];
		bool is_null = slot->tts_isnull[state->sources[i]];

		if (column->length == -1 && !is_null)
			guess_next_row(&column->lookahead, (struct varlena *) DatumGetPointer(value));
		buffer_set(buffer, column, buffer->rows, value, is_null);
		finish_prefetch(&column->lookahead);
	}
	buffer->rows++;
}

/* The copies may take half of the memory. The derived columns get what is left. */
static void
read_rows(BatchState *state, int most)
{
	RowBuffer *buffer = &state->buffer;
	PlanState *child = outerPlanState(state);

	buffer_reset(buffer, most);
	while (buffer->rows < most && (buffer->rows == 0 || buffer->bytes < memory_limit() / 2))
	{
		TupleTableSlot *slot = ExecProcNode(child);

		if (TupIsNull(slot))
		{
			state->child_is_exhausted = true;
			return;
		}
		copy_row(state, slot);
	}
}

/* What the calls of one batch have taken, and what they ask of the next. */
typedef struct CallUsage
{
	size_t row_bytes;
	int wanted_rows;
} CallUsage;

static size_t
memory_left(const BatchState *state, const CallUsage *usage)
{
	size_t used = state->buffer.bytes + usage->row_bytes * (size_t) state->buffer.rows;

	return memory_limit() - Min(used, memory_limit());
}

/* In both of these, a row that is not computed gets NULL, which a later call may then be given. */
static void
compute_row_by_row(BatchState *state, int index, const CallUsage *usage)
{
	RowBuffer *buffer = &state->buffer;
	ExprContext *context = state->base.ss.ps.ps_ExprContext;
	int column = state->copied_count + index;

	for (int row = 0; row < buffer->rows; row++)
	{
		bool is_null = true;
		Datum value = 0;

		CHECK_FOR_INTERRUPTS();
		if (state->computed[row] == index && memory_left(state, usage) > 0)
		{
			ResetExprContext(context);
			buffer_load(buffer, row, context->ecxt_scantuple, column);
			value = ExecEvalExprSwitchContext(state->derived[index].expression, context, &is_null);
			state->computed[row]++;
		}
		buffer_set(buffer, &buffer->columns[column], row, value, is_null);
	}
}

static BatchArgument
argument_of(BatchState *state, const DerivedColumn *call, int index)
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

static void
compute_at_once(BatchState *state, int index, CallUsage *usage)
{
	const DerivedColumn *call = &state->derived[index];
	BufferColumn *column = &state->buffer.columns[state->copied_count + index];
	BatchArgument *arguments = palloc(sizeof(BatchArgument) * (size_t) call->fcinfo->nargs);
	Batch batch = {.fcinfo = call->fcinfo,
				   .rows = state->buffer.rows,
				   .arguments = arguments,
				   .memory_limit = memory_left(state, usage),
				   .results = column->values,
				   .is_done = palloc0((size_t) state->buffer.rows)};

	ResetExprContext(state->base.ss.ps.ps_ExprContext);
	for (int i = 0; i < call->fcinfo->nargs; i++)
		arguments[i] = argument_of(state, call, i);
	column->is_uniform = false;
	call->function(&batch);
	for (int row = 0; row < batch.rows; row++)
		if (batch.is_done[row] && state->computed[row] == index)
			state->computed[row]++;
		else
			column->values[row] = (NullableDatum){0, true};
	usage->row_bytes += batch.row_bytes;
	usage->wanted_rows = Max(usage->wanted_rows, batch.wanted_rows);
	state->has_given_up = batch.wanted_rows == 0;
}

/* Batches double, up to what the calls want and what fits in memory. */
static void
choose_next_size(BatchState *state, const CallUsage *usage)
{
	size_t row_bytes = state->buffer.bytes / (size_t) state->buffer.rows + usage->row_bytes;
	size_t size = Min(usage->wanted_rows, Min(2 * state->next_size, MAX_BATCH_ROWS));

	state->next_size = (int) Min(size, memory_limit() / 8 * 7 / Max(row_bytes, 1));
	state->has_given_up |= state->next_size < 2;
}

void
batch_fill(BatchState *state, int most)
{
	RowBuffer *buffer = &state->buffer;
	CallUsage usage = {0};

	state->next_row = 0;
	read_rows(state, most);
	if (buffer->rows == 0)
		return;

	MemoryContext before = MemoryContextSwitchTo(buffer->memory);

	state->computed = palloc0(sizeof(int) * (size_t) buffer->rows);
	for (int i = 0; i < state->derived_count && !state->has_given_up; i++)
		if (state->derived[i].function != NULL)
			compute_at_once(state, i, &usage);
		else
			compute_row_by_row(state, i, &usage);
	for (int row = 0; row < buffer->rows; row++)
		statistics.batched_rows += state->computed[row] == state->derived_count;
	choose_next_size(state, &usage);
	MemoryContextSwitchTo(before);
}
