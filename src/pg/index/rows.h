/*
 * Fetching, filtering and measuring the table's rows for a search.
 *
 * A row waits for its turn as a measured row: its distance, its pointer, and the columns that the
 * target list reads. So the target list is evaluated only for rows that are returned. A wide row
 * waits without its columns, and is fetched again. The pointer of any other is NULL.
 */
#pragma once

#include "postgres.h"

#include "access/relscan.h"
#include "nodes/execnodes.h"

typedef struct TableRows
{
	PlanState *node;
	Relation table;
	Relation index;
	BlockNumber table_blocks;
	struct IndexFetchTableData *fetch;
	/* NULL unless the table itself is being scanned. */
	TableScanDesc scan;
	/* Whether a scan of the table may take the place of the index. */
	bool can_scan_instead;
	TupleTableSlot *slot;

	ExprState *key;
	bool key_is_column;
	Oid function;
	Oid query_type;
	FmgrInfo distance;
	FunctionCallInfo distance_call;
	ProjectionInfo *to_measured;
	/* Reads a measured row as the outer tuple. */
	ProjectionInfo *to_result;
} TableRows;

/*
 * `distance` is the expression in the target list, and `function` computes it from the other two.
 */
void rows_start(TableRows *rows, ScanState *node, Relation index, Expr *distance, Oid function,
				Expr *key, Expr *query);
/* Comes before a scan measures any row. The current memory context must last as long as the scan.
 */
void rows_set_query(TableRows *rows, Datum query);
/* Lets go of the table's buffers. */
void rows_stop(TableRows *rows);
void rows_end(TableRows *rows);

TupleDesc measured_columns(const TableRows *rows);

/* The measured row; or NULL if the snapshot cannot see it, or if the quals drop it. */
TupleTableSlot *rows_measure(TableRows *rows, ItemPointer pointer);
/* The next row of a scan of the table that has a vector and passes the quals, measured; or NULL. */
TupleTableSlot *rows_measure_next(TableRows *rows);
/* The next row, as a measured row, whose key is NULL; with `takes_all`, the next of any key. */
TupleTableSlot *rows_next_null(TableRows *rows, bool takes_all);

TupleTableSlot *rows_result(TableRows *rows, TupleTableSlot *measured);
