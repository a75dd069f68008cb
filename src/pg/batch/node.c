/*
 * The batch node's life in the executor.
 *
 * A column that a batch has not computed is evaluated when its row is due, in the usual way.
 */
#include "pg/batch/node.h"

#include "pg/batch/lookup.h"
#include "pg/batch/state.h"
#include "pg/recognise.h"

#include "access/relscan.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/expandeddatum.h"

#define NODE_NAME "Tensor Batch"
#define FIRST_BATCH_ROWS 3

static Expr *
column_expression(const CustomScan *scan, int column)
{
	return list_nth_node(TargetEntry, scan->custom_scan_tlist, column)->expr;
}

static int
integer_field(const CustomScan *scan, BatchField field)
{
	return intVal(list_nth(scan->custom_private, field));
}

static void
start_call(BatchState *state, DerivedColumn *call, Node *expression)
{
	List *arguments = arguments_of(expression);
	int count = list_length(arguments);

	call->function = batch_function_of(function_of(expression));
	if (call->function == NULL)
		elog(ERROR, "function %u has no batch form", function_of(expression));
	fmgr_info(function_of(expression), &call->flinfo);
	fmgr_info_set_expr(expression, &call->flinfo);
	call->fcinfo = palloc0(SizeForFunctionCallInfo(count));
	InitFunctionCallInfoData(*call->fcinfo, &call->flinfo, (short) count,
							 exprInputCollation(expression), NULL, NULL);
	call->columns = palloc(sizeof(int) * (size_t) count);
	call->shared = palloc0(sizeof(ExprState *) * (size_t) count);
	for (int i = 0; i < count; i++)
	{
		Expr *argument = list_nth(arguments, i);

		call->columns[i] = IsA(argument, Var) ? ((Var *) argument)->varattno - 1 : -1;
		ASSERT(call->columns[i] < state->copied_count + (call - state->derived));
		if (call->columns[i] < 0)
			call->shared[i] = ExecInitExpr(argument, &state->base.ss.ps);
	}
}

/* Starting a call's expression also checks the privilege to execute it. */
static void
start_columns(BatchState *state, const CustomScan *scan)
{
	state->copied_count = integer_field(scan, BATCH_COPIED_COUNT);
	state->derived_count = list_length(scan->custom_scan_tlist) - state->copied_count;
	state->sources = palloc(sizeof(int) * (size_t) state->copied_count);
	state->derived = palloc0(sizeof(DerivedColumn) * (size_t) state->derived_count);
	for (int i = 0; i < state->copied_count; i++)
	{
		state->sources[i] = castNode(Var, column_expression(scan, i))->varattno - 1;
		state->last_source = Max(state->last_source, state->sources[i] + 1);
	}
	for (int i = 0; i < state->derived_count; i++)
	{
		Expr *expression = column_expression(scan, state->copied_count + i);

		state->derived[i].expression = ExecInitExpr(expression, &state->base.ss.ps);
		if (list_member_int(list_nth(scan->custom_private, BATCH_CALLS), i))
			start_call(state, &state->derived[i], (Node *) expression);
	}
}

/* The scan that WHERE CURRENT OF would find from this node down, or NULL. */
static ScanState *
scan_of_table(PlanState *node)
{
	while (node != NULL)
		switch (nodeTag(node))
		{
			case T_ResultState:
			case T_LimitState:
				node = outerPlanState(node);
				break;
			case T_SubqueryScanState:
				node = ((SubqueryScanState *) node)->subplan;
				break;
			case T_SeqScanState:
			case T_SampleScanState:
			case T_IndexScanState:
			case T_IndexOnlyScanState:
			case T_BitmapHeapScanState:
			case T_TidScanState:
			case T_TidRangeScanState:
			case T_ForeignScanState:
			case T_CustomScanState:
				return (ScanState *) node;
			default:
				return NULL;
		}
	return NULL;
}

/* A portal stops only when the node has no rows left over, so the scan is then on the same row. */
static void
show_position(const ScanState *scan, TupleTableSlot *row)
{
	row->tts_tableOid = scan->ss_ScanTupleSlot->tts_tableOid;
	row->tts_tid = IsA(scan, IndexOnlyScanState)
					   ? ((const IndexOnlyScanState *) scan)->ioss_ScanDesc->xs_heaptid
					   : scan->ss_ScanTupleSlot->tts_tid;
}

static void
restart(BatchState *state)
{
	ExecClearTuple(state->base.ss.ss_ScanTupleSlot);
	buffer_reset(&state->buffer, 0);
	state->next_row = 0;
	state->next_size = FIRST_BATCH_ROWS;
	state->has_started = false;
	state->child_is_exhausted = false;
}

static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	BatchState *state = (BatchState *) node;
	CustomScan *scan = (CustomScan *) node->ss.ps.plan;

	ASSERT((flags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)) == 0);
	outerPlanState(node) = ExecInitNode(outerPlan(scan), estate, flags);
	state->flags = integer_field(scan, BATCH_FLAGS);
	demand_start(&state->demand, estate, integer_field(scan, BATCH_RUN_COUNT),
				 list_nth(scan->custom_private, BATCH_STOPPERS));
	start_columns(state, scan);
	if ((state->flags & BATCH_SHOWS_POSITION) != 0)
		state->scan = scan_of_table(outerPlanState(node));
	if (state->scan != NULL)
		node->ss.ss_currentRelation = state->scan->ss_currentRelation;
	node->ss.ps.ps_ExprContext->ecxt_scantuple = node->ss.ss_ScanTupleSlot;
	buffer_start(&state->buffer, node->ss.ss_ScanTupleSlot->tts_tupleDescriptor);
	restart(state);
}

/* Takes the child's next row as it lies. */
static bool
load_from_child(BatchState *state, TupleTableSlot *row)
{
	TupleTableSlot *slot = ExecProcNode(outerPlanState(state));

	state->child_is_exhausted = TupIsNull(slot);
	if (state->child_is_exhausted)
		return false;
	slot_getsomeattrs(slot, state->last_source);
	for (int i = 0; i < state->copied_count; i++)
	{
		row->tts_values[i] = slot->tts_values[state->sources[i]];
		row->tts_isnull[i] = slot->tts_isnull[state->sources[i]];
	}
	return true;
}

/* The slot stays filled until the scan ends, and its values are set in place. */
static bool
load_first_row(BatchState *state, TupleTableSlot *row)
{
	state->has_started = true;
	if ((state->flags & BATCH_BOUNDS_SORT) != 0)
		ExecSetTupleBound(demand_sort_bound(&state->demand), outerPlanState(state));
	return load_from_child(state, ExecStoreAllNullTuple(row));
}

/* The first row goes alone, so a scan of one row pays for no batch. */
static bool
load_next_row(BatchState *state, TupleTableSlot *row, int *computed)
{
	*computed = 0;
	if (!state->has_started)
		return load_first_row(state, row);
	while (state->next_row == state->buffer.rows)
	{
		if (state->child_is_exhausted)
			return false;

		int64 demanded = state->has_given_up ? 1 : rows_demanded(&state->demand);

		if (demanded == 1)
			return load_from_child(state, row);
		batch_fill(state, (int) Min(demanded, state->next_size));
	}
	*computed = state->computed[state->next_row];
	buffer_load(&state->buffer, state->next_row++, row, state->copied_count + *computed);
	return true;
}

static void
complete_row(BatchState *state, TupleTableSlot *row, int computed)
{
	for (int i = computed; i < state->derived_count; i++)
	{
		int column = state->copied_count + i;
		bool is_null = true;
		Datum value = 0;

		if ((state->flags & BATCH_LEAVES_NULLS) == 0)
			value = ExecEvalExprSwitchContext(state->derived[i].expression,
											  state->base.ss.ps.ps_ExprContext, &is_null);
		/* More than one expression may read the column. */
		row->tts_values[column] =
			MakeExpandedObjectReadOnly(value, is_null, state->buffer.columns[column].length);
		row->tts_isnull[column] = is_null;
	}
}

static TupleTableSlot *
next_tuple(CustomScanState *node)
{
	BatchState *state = (BatchState *) node;
	PlanState *own = &node->ss.ps;
	TupleTableSlot *row = node->ss.ss_ScanTupleSlot;
	int computed = 0;

	while (load_next_row(state, row, &computed))
	{
		ResetExprContext(own->ps_ExprContext);
		complete_row(state, row, computed);
		if (ExecQual(own->qual, own->ps_ExprContext))
		{
			if (state->scan != NULL && state->next_row == state->buffer.rows)
				show_position(state->scan, row);
			return own->ps_ProjInfo != NULL ? ExecProject(own->ps_ProjInfo) : row;
		}
		InstrCountFiltered1(node, 1);
		CHECK_FOR_INTERRUPTS();
	}
	ExecClearTuple(row);
	return NULL;
}

static void
rescan(CustomScanState *node)
{
	restart((BatchState *) node);
	/* A child whose parameters have changed rescans itself when it is next read. */
	if (outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

static void
end_scan(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}

static Node *
create_state(CustomScan *scan)
{
	static const CustomExecMethods methods = {.CustomName = NODE_NAME,
											  .BeginCustomScan = begin_scan,
											  .ExecCustomScan = next_tuple,
											  .EndCustomScan = end_scan,
											  .ReScanCustomScan = rescan};
	BatchState *state = palloc0(sizeof(BatchState));

	NodeSetTag(state, T_CustomScanState);
	state->base.methods = &methods;
	return (Node *) state;
}

const CustomScanMethods batch_scan_methods = {NODE_NAME, create_state};
