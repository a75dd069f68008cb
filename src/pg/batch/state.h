/* The batch node while it runs. */
#pragma once

#include "pg/batch/buffer.h"
#include "pg/batch/function.h"

#include "nodes/execnodes.h"

typedef struct BatchCall
{
	BatchFunction *function;
	FmgrInfo flinfo;
	FunctionCallInfo fcinfo;
	/* For each argument: its column, or else -1 and the expression that all rows share. */
	int *columns;
	ExprState **shared;
} BatchCall;

typedef struct BatchState
{
	CustomScanState base;

	int copied_count;
	/* The child's attribute for each copied column, counting from 0, and the number to deform. */
	int *sources;
	int last_source;
	int computed_count;
	ExprState **computed;
	int call_count;
	BatchCall *calls;
	bool may_fail;

	/* For a row that is done: the quals before and after the calls. Its projection is the plan's.
	 */
	ExprState *early_qual;
	ExprState *late_qual;
	/* For any other row. These make the calls themselves, as a plan without this node would. */
	ExprState *row_qual;
	ProjectionInfo *row_projection;

	RowBuffer buffer;
	bool *is_done;
	int next_row;
	/* The size of the next batch. With 1, a row goes through without being copied. */
	int next_size;
	/* Set once the calls have said that batches gain them nothing. */
	bool has_given_up;
	bool child_is_exhausted;
} BatchState;

/* Reads the next batch from the child, and computes as many of its rows as it can. */
void batch_fill(BatchState *state);
