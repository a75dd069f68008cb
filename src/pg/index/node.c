/* The search node's life in the executor. */
#include "pg/index/node.h"

#include "pg/index/search.h"

#include "access/genam.h"
#include "access/tableam.h"
#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif
#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/ruleutils.h"

#define NODE_NAME "Tensor Search"

typedef struct SearchState
{
	CustomScanState base;
	/* NULL if the node is only explained, or rechecks a row. */
	Relation index;
	ExprState *query;
	ExprState *limit;
	ExprState *offset;
	/* Holds one scan's search, and its query. */
	ExprContext *scan_context;
	TupleTableSlot *measured;
	TableRows rows;
	SharedSearch unshared;
	FlatSearch search;
	bool has_started;
} SearchState;

static void *
field_of(const PlanState *node, SearchField field)
{
	return list_nth(((const CustomScan *) node->plan)->custom_private, field);
}

static Expr *
expression_of(const PlanState *node, SearchExpression item)
{
	return list_nth(((const CustomScan *) node->plan)->custom_exprs, item);
}

/* The executor has given the node a virtual slot, and compiled its expressions for that. */
static void
use_table_slot(ScanState *scan)
{
	PlanState *node = &scan->ps;

	ExecInitScanTupleSlot(node->state, scan, RelationGetDescr(scan->ss_currentRelation),
						  table_slot_callbacks(scan->ss_currentRelation));
	node->qual = ExecInitQual(node->plan->qual, node);
	if (node->state->es_epq_active != NULL)
		ExecAssignProjectionInfo(node, NULL);
}

static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	SearchState *state = (SearchState *) node;
	PlanState *own = &node->ss.ps;
	List *oids = field_of(own, SEARCH_INDEX_AND_FUNCTION);

	ASSERT((flags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)) == 0);
	use_table_slot(&node->ss);
	state->query = ExecInitExpr(expression_of(own, SEARCH_QUERY), own);
	state->limit = ExecInitExpr(expression_of(own, SEARCH_LIMIT), own);
	state->offset = ExecInitExpr(expression_of(own, SEARCH_OFFSET), own);
	if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0 || estate->es_epq_active != NULL)
		return;
	state->index = index_open(linitial_oid(oids),
							  exec_rt_fetch(((Scan *) own->plan)->scanrelid, estate)->rellockmode);
	rows_start(&state->rows, &node->ss, state->index, expression_of(own, SEARCH_DISTANCE),
			   lsecond_oid(oids), expression_of(own, SEARCH_KEY), expression_of(own, SEARCH_QUERY));
	state->scan_context = CreateExprContext(estate);
	state->measured =
		ExecInitExtraTupleSlot(estate, measured_columns(&state->rows), &TTSOpsMinimalTuple);
	state->search = (FlatSearch){.rows = &state->rows,
								 .shared = &state->unshared,
								 .metric = intVal(field_of(own, SEARCH_METRIC)),
								 .selectivity = floatVal(field_of(own, SEARCH_SELECTIVITY))};
	/* The slot is not on the row that was returned, so WHERE CURRENT OF must not find this node. */
	node->ss.ss_currentRelation = NULL;
}

/* 0 for NULL. */
static double
count_of(ExprState *expression, ExprContext *context)
{
	bool is_null = false;
	Datum count = ExecEvalExpr(expression, context, &is_null);

	return is_null ? 0 : (double) DatumGetInt64(count);
}

/* The planner had to guess if the limit is a parameter. */
static double
wanted_rows(const SearchState *state)
{
	double limit = count_of(state->limit, state->scan_context);

	return limit > 0 ? limit + count_of(state->offset, state->scan_context)
					 : floatVal(field_of(&state->base.ss.ps, SEARCH_WANTED_ROWS));
}

static void
start_search(SearchState *state)
{
	MemoryContext before = MemoryContextSwitchTo(state->scan_context->ecxt_per_tuple_memory);
	NullableDatum query = {0};

	shared_search_start(&state->unshared);
	query.value = ExecEvalExpr(state->query, state->scan_context, &query.isnull);
	state->search.wanted_rows = wanted_rows(state);
	search_start(&state->search, query, state->measured);
	state->has_started = true;
	MemoryContextSwitchTo(before);
}

static TupleTableSlot *
no_row(ScanState *node)
{
	return ExecClearTuple(node->ss_ScanTupleSlot);
}

static bool
accept_row(ScanState *node, TupleTableSlot *row)
{
	return true;
}

static TupleTableSlot *
next_tuple(CustomScanState *node)
{
	SearchState *state = (SearchState *) node;

	/*
	 * EvalPlanQual gives the one row to recheck, to which only the quals and the target list apply.
	 */
	if (node->ss.ps.state->es_epq_active != NULL)
		return ExecScan(&node->ss, no_row, accept_row);
	if (!state->has_started)
		start_search(state);
	ResetExprContext(node->ss.ps.ps_ExprContext);

	TupleTableSlot *measured = search_next(&state->search);

	return measured != NULL ? rows_result(&state->rows, measured) : NULL;
}

static void
stop_search(SearchState *state)
{
	if (!state->has_started)
		return;
	search_end(&state->search);
	ResetExprContext(state->scan_context);
	state->has_started = false;
}

static void
rescan(CustomScanState *node)
{
	stop_search((SearchState *) node);
	ExecScanReScan(&node->ss);
}

static void
end_scan(CustomScanState *node)
{
	SearchState *state = (SearchState *) node;

	if (state->index == NULL)
		return;
	stop_search(state);
	rows_end(&state->rows);
	index_close(state->index, NoLock);
}

static Size
estimate_shared(CustomScanState *node, ParallelContext *parallel)
{
	return sizeof(SharedSearch);
}

static void
attach_shared(CustomScanState *node, shm_toc *contents, void *shared)
{
	((SearchState *) node)->search.shared = shared;
}

static void
start_shared(CustomScanState *node, ParallelContext *parallel, void *shared)
{
	shared_search_start(shared);
	attach_shared(node, parallel->toc, shared);
}

/* The shared memory is about to go. A search that goes on after this is the leader's alone. */
static void
detach_shared(CustomScanState *node)
{
	attach_shared(node, NULL, &((SearchState *) node)->unshared);
}

static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	PlanState *own = &node->ss.ps;
	List *context = set_deparse_context_plan(explain->deparse_cxt, own->plan, ancestors);
	const char *index = get_rel_name(linitial_oid(field_of(own, SEARCH_INDEX_AND_FUNCTION)));

	ExplainPropertyText("Index Name",
						explain->format == EXPLAIN_FORMAT_TEXT ? quote_identifier(index) : index,
						explain);
	ExplainPropertyText("Order By",
						deparse_expression((Node *) expression_of(own, SEARCH_DISTANCE), context,
										   explain->verbose, false),
						explain);
	if (explain->analyze && own->instrument != NULL)
		ExplainPropertyFloat("Rows Measured", NULL, own->instrument->ntuples2, 0, explain);
}

static Node *
create_state(CustomScan *scan)
{
	static const CustomExecMethods methods = {.CustomName = NODE_NAME,
											  .BeginCustomScan = begin_scan,
											  .ExecCustomScan = next_tuple,
											  .EndCustomScan = end_scan,
											  .ReScanCustomScan = rescan,
											  .EstimateDSMCustomScan = estimate_shared,
											  .InitializeDSMCustomScan = start_shared,
											  .ReInitializeDSMCustomScan = start_shared,
											  .InitializeWorkerCustomScan = attach_shared,
											  .ShutdownCustomScan = detach_shared,
											  .ExplainCustomScan = explain_scan};
	SearchState *state = palloc0(sizeof(SearchState));

	NodeSetTag(state, T_CustomScanState);
	state->base.methods = &methods;
	return (Node *) state;
}

const CustomScanMethods search_scan_methods = {NODE_NAME, create_state};
