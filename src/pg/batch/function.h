/*
 * What a SQL function offers so that the batch node can call it once for many rows.
 *
 * A C function with the link symbol NAME takes part by doing two things. It names
 * tensor_fusion_support as its support function, and its library exports a BatchFunction as the
 * symbol NAME_batch. It must not be volatile. This header is all that such a library needs of ours.
 */
#pragma once

#include "postgres.h"

#include "fmgr.h"

typedef struct BatchArgument
{
	/* A value for each row or, if `is_shared`, one for all. They must not be changed. */
	const NullableDatum *values;
	bool is_shared;
} BatchArgument;

typedef struct Batch
{
	/* The same for every batch of one call site, with its own fn_extra. Its args are not set. */
	FunctionCallInfo fcinfo;
	int rows;
	const BatchArgument *arguments;
	/* What the function may allocate for this batch, its results included. */
	size_t memory_limit;

	/* The function sets these for each row that it computes. `is_done` starts as false. */
	NullableDatum *results;
	bool *is_done;
	/* The function sets how many rows it would like next time; 0 if batches gain it nothing. */
	int wanted_rows;
	/* The same for the memory that each row took, results included. */
	size_t row_bytes;
} Batch;

/*
 * Computes as many of the rows as it can, in the current memory context. It is called for a strict
 * function's NULL arguments too.
 *
 * The statement needs this call for every row, so the function may raise a row's error. But a NULL
 * can stand for an argument that is not computed yet, and must raise none. The node calls the SQL
 * function for any row that is left undone, when that row is due.
 */
typedef void BatchFunction(Batch *batch);

static inline NullableDatum
batch_argument(const Batch *batch, int argument, int row)
{
	return batch->arguments[argument].values[batch->arguments[argument].is_shared ? 0 : row];
}
