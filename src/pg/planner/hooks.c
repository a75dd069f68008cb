/*
 * The hooks that rewrite each finished plan.
 *
 * Grouping keys, expression indexes, partition keys and foreign scans all match an expression by
 * its form. Once the plan is finished, that matching is over and a rewrite cannot disturb it.
 *
 * The library is often loaded while a statement is being planned, too late for the planner's hook.
 * So until that transaction ends, the executor's hook rewrites a copy of any plan that was missed.
 */
#include "pg/planner/hooks.h"

#include "pg/batch/demand.h"
#include "pg/batch/node.h"
#include "pg/catalog.h"
#include "pg/gpu.h"
#include "pg/planner/batch_plan.h"
#include "pg/planner/fuse.h"
#include "pg/planner/gpu_calls.h"
#include "pg/planner/nesting.h"
#include "pg/settings.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "optimizer/planner.h"
#include "tcop/pquery.h"
#include "utils/memutils.h"
#include "utils/plancache.h"

static planner_hook_type next_planner;
static ExecutorStart_hook_type next_executor_start;
static bool in_loading_transaction;

static void
rewrite_statement(PlannedStmt *statement, int cursor_options)
{
	if (fusion_enabled)
		fuse_statement(statement);
	if (batching_enabled)
		batch_statement(statement,
						(cursor_options & (CURSOR_OPT_FAST_PLAN | CURSOR_OPT_SCROLL)) != 0);
	/*
	 * What a function selects may feed an index or a condition. But PostgreSQL lets no IMMUTABLE
	 * function write, so a write may use the GPU wherever it runs.
	 */
	if (gpu_is_on() && (statement->commandType != CMD_SELECT || !is_inside_function()))
		mark_gpu_calls(statement);
}

/*
 * In the loading transaction, a plan that has been through the planner's hook depends on
 * tensor_fused(). A plan without any dependencies calls none of our functions.
 */
static bool
lacks_rewrite(const PlannedStmt *statement)
{
	return in_loading_transaction && statement->invalItems != NIL &&
		   OidIsValid(public_fused_function()) &&
		   !has_function_dependency(statement, public_fused_function());
}

static PlannedStmt *
plan_and_rewrite(Query *query, const char *source, int options, ParamListInfo parameters)
{
	PlannedStmt *statement = (next_planner != NULL ? next_planner : standard_planner)(
		query, source, options, parameters);

	rewrite_statement(statement, options);
	if (lacks_rewrite(statement))
		add_function_dependency(statement, public_fused_function());
	return statement;
}

/* The planner takes CREATE TABLE AS, and a materialized view's query, for a plain SELECT. */
static bool
lacks_gpu_marks(const QueryDesc *query)
{
	return gpu_is_on() && query->dest != NULL &&
		   (query->dest->mydest == DestIntoRel || query->dest->mydest == DestTransientRel) &&
		   is_inside_function();
}

static void
rewrite_and_start(QueryDesc *query, int flags)
{
	bool was_missed = lacks_rewrite(query->plannedstmt);

	if (was_missed || lacks_gpu_marks(query))
	{
		MemoryContext before = MemoryContextSwitchTo(GetMemoryChunkContext(query));

		query->plannedstmt = copyObject(query->plannedstmt);
		if (was_missed)
			rewrite_statement(query->plannedstmt,
							  ActivePortal != NULL ? ActivePortal->cursorOptions : 0);
		if (lacks_gpu_marks(query))
			mark_gpu_calls(query->plannedstmt);
		MemoryContextSwitchTo(before);
	}
	(next_executor_start != NULL ? next_executor_start : standard_ExecutorStart)(query, flags);
}

static void
end_loading_transaction(XactEvent event, void *unused)
{
	in_loading_transaction = false;
}

void
planner_hooks_install(void)
{
	in_loading_transaction = IsTransactionState() && !IsParallelWorker();
	RegisterXactCallback(end_loading_transaction, NULL);
	/*
	 * Cached statements missed our hooks, so they are analyzed and planned again before they run.
	 */
	ResetPlanCache();
	RegisterCustomScanMethods(&batch_scan_methods);
	demand_install();
	next_planner = planner_hook;
	planner_hook = plan_and_rewrite;
	next_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = rewrite_and_start;
}
