/* Fetching, filtering and measuring the table's rows for a search. */
#include "pg/index/rows.h"

#include "access/htup_details.h"
#include "access/tableam.h"
#include "catalog/index.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#define WIDE_ROW_BYTES 256

enum
{
	DISTANCE_COLUMN,
	POINTER_COLUMN
};

typedef struct Columns
{
	Expr *distance;
	List *expressions;
} Columns;

static Node *
read_measured_row(Node *node, void *argument)
{
	Columns *columns = argument;
	int column = DISTANCE_COLUMN;

	if (node == NULL || (!IsA(node, Var) && !equal(node, columns->distance)))
		return expression_tree_mutator(node, read_measured_row, columns);
	if (IsA(node, Var))
	{
		columns->expressions = list_append_unique(columns->expressions, node);
		while (!equal(list_nth(columns->expressions, column), node))
			column++;
	}
	return (Node *) makeVar(OUTER_VAR, (AttrNumber) (column + 1), exprType(node), exprTypmod(node),
							exprCollation(node), 0);
}

static void
start_projections(TableRows *rows, Expr *distance)
{
	PlanState *node = rows->node;
	Columns columns = {distance, list_make2(makeNullConst(FLOAT8OID, -1, InvalidOid),
											makeNullConst(INT8OID, -1, InvalidOid))};
	List *results = (List *) read_measured_row((Node *) node->plan->targetlist, &columns);
	List *measured = NIL;
	ListCell *cell = NULL;

	foreach (cell, columns.expressions)
		measured = lappend(
			measured,
			makeTargetEntry(lfirst(cell), (AttrNumber) (list_length(measured) + 1), NULL, false));
	rows->to_measured = ExecBuildProjectionInfo(
		measured, node->ps_ExprContext,
		ExecInitExtraTupleSlot(node->state, ExecTypeFromTL(measured), &TTSOpsVirtual), node, NULL);
	rows->to_result = ExecBuildProjectionInfo(results, node->ps_ExprContext,
											  node->ps_ResultTupleSlot, node, NULL);
}

/* A scan tries the quals again on rows that the index gave, so they must have no effects. */
static bool
can_scan_instead(const Plan *plan, Relation index)
{
	return !plan->parallel_aware && RelationGetIndexPredicate(index) == NIL &&
		   !contain_volatile_functions((Node *) plan->qual) &&
		   !contain_subplans((Node *) plan->qual);
}

void
rows_start(TableRows *rows, ScanState *node, Relation index, Expr *distance, Oid function,
		   Expr *key, Expr *query)
{
	*rows = (TableRows){.node = &node->ps,
						.table = node->ss_currentRelation,
						.index = index,
						.fetch = table_index_fetch_begin(node->ss_currentRelation),
						.slot = node->ss_ScanTupleSlot,
						.key = ExecInitExpr(key, &node->ps),
						.key_is_column = IsA(key, Var),
						.function = function,
						.query_type = exprType((Node *) query),
						.distance_call = palloc0(SizeForFunctionCallInfo(2)),
						.can_scan_instead = can_scan_instead(node->ps.plan, index)};
	node->ps.ps_ExprContext->ecxt_scantuple = rows->slot;
	start_projections(rows, distance);
}

/* The function sees the query as a literal, so it converts it and takes its norm only once. */
void
rows_set_query(TableRows *rows, Datum query)
{
	List *arguments = list_make2(
		rows->key->expr, makeConst(rows->query_type, -1, InvalidOid, -1, query, false, false));

	fmgr_info(rows->function, &rows->distance);
	fmgr_info_set_expr((Node *) makeFuncExpr(rows->function, FLOAT8OID, arguments, InvalidOid,
											 InvalidOid, COERCE_EXPLICIT_CALL),
					   &rows->distance);
	InitFunctionCallInfoData(*rows->distance_call, &rows->distance, 2, InvalidOid, NULL, NULL);
	rows->distance_call->args[1] = (NullableDatum){query, false};
}

void
rows_stop(TableRows *rows)
{
	ExecClearTuple(rows->slot);
	table_index_fetch_reset(rows->fetch);
	if (rows->scan != NULL)
		table_endscan(rows->scan);
	rows->scan = NULL;
}

void
rows_end(TableRows *rows)
{
	rows_stop(rows);
	table_index_fetch_end(rows->fetch);
}

TupleDesc
measured_columns(const TableRows *rows)
{
	return rows->to_measured->pi_state.resultslot->tts_tupleDescriptor;
}

static bool
passes_quals(TableRows *rows)
{
	if (ExecQual(rows->node->qual, rows->node->ps_ExprContext))
		return true;
	InstrCountFiltered1(rows->node, 1);
	return false;
}

static NullableDatum
key_of_row(TableRows *rows)
{
	NullableDatum key = {0};

	key.value = ExecEvalExprSwitchContext(rows->key, rows->node->ps_ExprContext, &key.isnull);
	return key;
}

/* Reading one particular block past the end would extend the table. */
static void
check_pointer(TableRows *rows, ItemPointer pointer)
{
	BlockNumber block = ItemPointerGetBlockNumber(pointer);

	if (block >= rows->table_blocks)
		rows->table_blocks = RelationGetNumberOfBlocks(rows->table);
	if (block >= rows->table_blocks)
		ereport(ERROR, (errcode(ERRCODE_INDEX_CORRUPTED),
						errmsg("index \"%s\" points past the end of its table",
							   RelationGetRelationName(rows->index)),
						errhint("Rebuild the index with REINDEX.")));
}

static TupleTableSlot *
measured_row(TableRows *rows, Datum distance)
{
	TupleTableSlot *row = ExecProject(rows->to_measured);

	row->tts_values[DISTANCE_COLUMN] = distance;
	row->tts_isnull[DISTANCE_COLUMN] = false;
	return row;
}

/* For the row in the slot. NULL if the quals drop it, or it has no vector. */
static inline TupleTableSlot *
measure_row(TableRows *rows)
{
	ExprContext *context = rows->node->ps_ExprContext;
	FunctionCallInfo call = rows->distance_call;

	if (!passes_quals(rows) || (call->args[0] = key_of_row(rows)).isnull)
		return NULL;

	MemoryContext before = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	TupleTableSlot *row = measured_row(rows, FunctionCallInvoke(call));
	TupleDesc columns = row->tts_tupleDescriptor;

	MemoryContextSwitchTo(before);
	InstrCountTuples2(rows->node, 1);
	if (heap_compute_data_size(columns, row->tts_values, row->tts_isnull) > WIDE_ROW_BYTES)
	{
		memset(row->tts_isnull + POINTER_COLUMN, true, (size_t) columns->natts - POINTER_COLUMN);
		row->tts_values[POINTER_COLUMN] = Int64GetDatum(itemptr_encode(&rows->slot->tts_tid));
		row->tts_isnull[POINTER_COLUMN] = false;
	}
	return row;
}

TupleTableSlot *
rows_measure(TableRows *rows, ItemPointer pointer)
{
	bool has_more = false;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(rows->node->ps_ExprContext);
	check_pointer(rows, pointer);
	if (!table_index_fetch_tuple(rows->fetch, pointer, rows->node->state->es_snapshot, rows->slot,
								 &has_more, NULL))
		return NULL;
	pgstat_count_heap_fetch(rows->index);
	return measure_row(rows);
}

/* After the table's last row, the next call starts again. */
static inline bool
scan_next(TableRows *rows)
{
	if (rows->scan == NULL)
		rows->scan = table_beginscan(rows->table, rows->node->state->es_snapshot, 0, NULL);
	CHECK_FOR_INTERRUPTS();
	ResetExprContext(rows->node->ps_ExprContext);
	if (table_scan_getnextslot(rows->scan, ForwardScanDirection, rows->slot))
		return true;
	rows_stop(rows);
	return false;
}

TupleTableSlot *
rows_measure_next(TableRows *rows)
{
	TupleTableSlot *row = NULL;

	while (row == NULL && scan_next(rows))
		row = measure_row(rows);
	return row;
}

TupleTableSlot *
rows_next_null(TableRows *rows, bool takes_all)
{
	while (scan_next(rows))
	{
		/*
		 * An expression must not see a row that the quals drop. A column is quicker to try first.
		 */
		if (!takes_all && rows->key_is_column && !key_of_row(rows).isnull)
			continue;
		if (passes_quals(rows) && (takes_all || key_of_row(rows).isnull))
			return ExecProject(rows->to_measured);
	}
	return NULL;
}

TupleTableSlot *
rows_result(TableRows *rows, TupleTableSlot *measured)
{
	slot_getsomeattrs(measured, POINTER_COLUMN + 1);
	if (!measured->tts_isnull[POINTER_COLUMN])
	{
		ItemPointerData pointer;

		itemptr_decode(&pointer, DatumGetInt64(measured->tts_values[POINTER_COLUMN]));
		if (!table_tuple_fetch_row_version(rows->table, &pointer, rows->node->state->es_snapshot,
										   rows->slot))
			elog(ERROR, "a row that was measured is no longer visible");
		measured = measured_row(rows, measured->tts_values[DISTANCE_COLUMN]);
	}
	rows->node->ps_ExprContext->ecxt_outertuple = measured;
	return ExecProject(rows->to_result);
}
