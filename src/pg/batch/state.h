/* The batch node while it runs. */
#pragma once

#include "pg/batch/buffer.h"
#include "pg/batch/demand.h"
#include "pg/batch/function.h"

#include "executor/executor.h"

typedef struct DerivedColumn
{
	/* Computes the column for the one row that is in the scan tuple. */
	ExprState *expression;
	/* The rest is for a call. Otherwise this is NULL. */
	BatchFunction *function;
	FmgrInfo flinfo;
	FunctionCallInfo fcinfo;
	/* For each argument: its column, or else -1 and the expression that all rows share. */
	int *columns;
	ExprState **shared;
} DerivedColumn;

typedef struct BatchState
{
	CustomScanState base;
	int flags;
	DemandState demand;
	/* The scan whose position this node shows, or NULL. */
	ScanState *scan;

	int copied_count;
	/* The child's attribute for each copied column, counting from 0, and the number to deform. */
	int *sources;
	int last_source;
	int derived_count;
	DerivedColumn *derived;

	RowBuffer buffer;
	/* For each row of the buffer, how many of its derived columns the batch has computed. */
	int *computed;
	int next_row;
	/* The most rows that the next batch should have. With 1, a row goes through uncopied. */
	int next_size;
	bool has_started;
	/* Set once the calls have said that batches gain them nothing. */
	bool has_given_up;
	bool child_is_exhausted;
} BatchState;

/* Reads up to `most` rows from the child, and computes as much of them as it can. */
void batch_fill(BatchState *state, int most);
