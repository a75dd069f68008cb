/*
 * The batch node's life in the executor.
 *
 * A row that its batch did not compute is evaluated when it is due, just as it would be without
 * this node. So an error is raised for the same row, and only if that row is asked for.
 */
#include "pg/batch/node.h"

#include "pg/batch/lookup.h"
#include "pg/batch/state.h"
#include "pg/recognise.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#define NODE_NAME "Tensor Batch"
#define FIRST_BATCH_ROWS 3

static Expr *
column_expression(const CustomScan *scan, int column)
{
	return list_nth_node(TargetEntry, scan->custom_scan_tlist, column)->expr;
}

/* NOLINTBEGIN(misc-no-recursion): expression_tree_mutator() checks the stack's depth */
static Node *
expand_mutator(Node *node, void *plan)
{
	const CustomScan *scan = plan;

	if (node != NULL && IsA(node, Var) &&
		((Var *) node)->varattno > list_nth_int(scan->custom_private, BATCH_COPIED_COLUMNS))
		return expand_mutator((Node *) column_expression(scan, ((Var *) node)->varattno - 1), plan);
	return expression_tree_mutator(node, expand_mutator, plan);
}
/* NOLINTEND(misc-no-recursion) */

static void
start_call(BatchState *state, BatchCall *call, Node *expression)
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
		if (call->columns[i] < 0)
			call->shared[i] = ExecInitExpr(argument, &state->base.ss.ps);
	}
}

static void
start_columns(BatchState *state, const CustomScan *scan)
{
	int column = 0;

	state->copied_count = list_nth_int(scan->custom_private, BATCH_COPIED_COLUMNS);
	state->computed_count = list_nth_int(scan->custom_private, BATCH_COMPUTED_COLUMNS);
	state->call_count =
		list_length(scan->custom_scan_tlist) - state->copied_count - state->computed_count;
	state->sources = palloc(sizeof(int) * (size_t) state->copied_count);
	state->computed = palloc(sizeof(ExprState *) * (size_t) state->computed_count);
	state->calls = palloc0(sizeof(BatchCall) * (size_t) state->call_count);
	for (int i = 0; i < state->copied_count; i++)
	{
		state->sources[i] = castNode(Var, column_expression(scan, column++))->varattno - 1;
		state->last_source = Max(state->last_source, state->sources[i] + 1);
	}
	for (int i = 0; i < state->computed_count; i++)
		state->computed[i] = ExecInitExpr(column_expression(scan, column++), &state->base.ss.ps);
	for (int i = 0; i < state->call_count; i++)
		start_call(state, &state->calls[i], (Node *) column_expression(scan, column++));
}

static void
restart(BatchState *state)
{
	buffer_reset(&state->buffer, 0);
	state->next_row = 0;
	state->next_size = 1;
	state->child_is_exhausted = false;
}

/* Starting the expressions of the undone rows also checks the privileges on the calls. */
static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	BatchState *state = (BatchState *) node;
	PlanState *own = &node->ss.ps;
	CustomScan *scan = (CustomScan *) own->plan;
	List *quals = scan->scan.plan.qual;
	int early_count = list_nth_int(scan->custom_private, BATCH_EARLY_QUALS);

	outerPlanState(node) = ExecInitNode(outerPlan(scan), estate, flags);
	start_columns(state, scan);
	state->may_fail = list_nth_int(scan->custom_private, BATCH_MAY_FAIL) != 0;
	state->early_qual = ExecInitQual(list_truncate(list_copy(quals), early_count), own);
	state->late_qual = ExecInitQual(list_copy_tail(quals, early_count), own);
	state->row_qual = ExecInitQual((List *) expand_mutator((Node *) quals, scan), own);

	/* The executor makes no projection if the target list is just the scan tuple. */
	if (own->ps_ProjInfo == NULL)
	{
		ExecInitResultSlot(own, &TTSOpsVirtual);
		ExecAssignProjectionInfo(own, NULL);
	}
	state->row_projection =
		ExecBuildProjectionInfo((List *) expand_mutator((Node *) scan->scan.plan.targetlist, scan),
								own->ps_ExprContext, own->ps_ResultTupleSlot, own, NULL);

	/* The slot stays filled, and its values are set in place. */
	own->ps_ExprContext->ecxt_scantuple = ExecStoreAllNullTuple(node->ss.ss_ScanTupleSlot);
	buffer_start(&state->buffer, node->ss.ss_ScanTupleSlot->tts_tupleDescriptor);
	restart(state);
}

/* Takes the child's next row as it lies. */
static bool
load_from_child(BatchState *state, TupleTableSlot *row)
{
	TupleTableSlot *slot = ExecProcNode(outerPlanState(state));

	if (TupIsNull(slot))
		return false;
	slot_getsomeattrs(slot, state->last_source);
	for (int i = 0; i < state->copied_count; i++)
	{
		row->tts_values[i] = slot->tts_values[state->sources[i]];
		row->tts_isnull[i] = slot->tts_isnull[state->sources[i]];
	}
	return true;
}

static bool
should_batch(const BatchState *state)
{
#if PG_VERSION_NUM < 170000
	/* These versions allow no subtransaction in a parallel query. */
	if (state->may_fail && IsInParallelMode())
		return false;
#endif
	return state->next_size > 1 && !state->has_given_up;
}

static bool
load_next_row(BatchState *state, TupleTableSlot *row, bool *is_done)
{
	while (state->next_row == state->buffer.rows)
	{
		*is_done = false;
		if (state->child_is_exhausted)
			return false;
		if (!should_batch(state))
			return load_from_child(state, row);
		batch_fill(state);
	}
	*is_done = state->is_done[state->next_row];
	buffer_load(&state->buffer, state->next_row++, row,
				*is_done ? state->buffer.column_count : state->copied_count);
	return true;
}

/*
 * Batches start only after a first row has come out. So LIMIT 1 pays for none, and an argument that
 * all rows share has had its chance to fail.
 */
static TupleTableSlot *
next_tuple(CustomScanState *node)
{
	BatchState *state = (BatchState *) node;
	ExprContext *context = node->ss.ps.ps_ExprContext;
	bool is_done = false;

	while (load_next_row(state, node->ss.ss_ScanTupleSlot, &is_done))
	{
		ResetExprContext(context);
		if (ExecQual(is_done ? state->late_qual : state->row_qual, context))
		{
			if (state->next_size == 1)
				state->next_size = FIRST_BATCH_ROWS;
			return ExecProject(is_done ? node->ss.ps.ps_ProjInfo : state->row_projection);
		}
		InstrCountFiltered1(node, 1);
		CHECK_FOR_INTERRUPTS();
		/* With no early qual, a row that is dropped has been through the calls too. */
		if (state->next_size == 1 && state->early_qual == NULL)
			state->next_size = FIRST_BATCH_ROWS;
	}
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
