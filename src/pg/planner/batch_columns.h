/* Choosing the calls to batch in a node's expressions, and making the columns of a batch node. */
#pragma once

#include "postgres.h"

#include "nodes/plannodes.h"

/* The expressions that are given here all read the same row, through Vars of any kind. */
typedef struct BatchColumns
{
	const PlannedStmt *statement;
	/* The node that the expressions belong to. */
	const Plan *plan;
	List *copied;
	List *derived;
	/* The positions in `derived` of the calls. */
	List *calls;
} BatchColumns;

/* Adds the calls that are worth batching and are made for every row. Says whether it found any. */
bool collect_batch_calls(BatchColumns *columns, Node *expression);

/* Adds the Vars that the expression reads. It must be called on all before the next two are. */
void collect_copied_columns(BatchColumns *columns, Node *expression);

/* A copy of the expression that reads the batch node's scan tuple. */
Node *over_scan_tuple(const BatchColumns *columns, Node *expression);

/* The scan tuple. `sources` has the child's Var for each copied column. */
List *scan_tuple_columns(const BatchColumns *columns, List *sources);
