/* Sorting the rows of a batch by the model that they name. */
#pragma once

#include "onnx/store/site.h"

#include "pg/batch/function.h"

/* Rows of a batch that name the same batchable model, and have no NULL argument. */
typedef struct RowGroup
{
	Batch *batch;
	BoundModel bound;
	int count;
	int *rows;
	/* The memory that all of the batch's groups have taken so far. */
	size_t *bytes_used;
} RowGroup;

/*
 * Computes what it can of a group. False if such rows can never share a run. It may raise a row's
 * error, but the rows of a run that fails must be left undone: alone they may succeed.
 */
typedef bool GroupFunction(const RowGroup *group);

/* The whole of a BatchFunction. The rows of a group agree in their first `key_count` arguments. */
void rows_compute(Batch *batch, int key_count, GroupFunction *function);

static inline void
get_arguments(const Batch *batch, int row, NullableDatum *arguments)
{
	for (int i = 0; i < batch->fcinfo->nargs; i++)
		arguments[i] = batch_argument(batch, i, row);
}

static inline bool
group_has_memory(const RowGroup *group)
{
	return *group->bytes_used <= group->batch->memory_limit;
}

static inline void
group_set_result(const RowGroup *group, int row, Datum result)
{
	ASSERT(row >= 0 && row < group->batch->rows);
	group->batch->results[row] = (NullableDatum){result, false};
	group->batch->is_done[row] = true;
	*group->bytes_used += VARSIZE(DatumGetPointer(result));
}

#define BATCH_ENTRY_POINT(name)                    \
	extern PGDLLEXPORT BatchFunction name##_batch; \
	void name##_batch(Batch *batch)
