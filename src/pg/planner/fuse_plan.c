/*
 * The hooks that fuse the expressions of each finished plan.
 *
 * Grouping keys, expression indexes, partition keys and foreign scans all match an expression by
 * its form. Once the plan is finished, that matching is over and fusion cannot disturb it.
 */
#include "pg/planner/fuse_plan.h"

#include "pg/call.h"
#include "pg/planner/fuse_tree.h"
#include "pg/settings.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/planner.h"
#include "utils/memutils.h"

static planner_hook_type next_planner;
static ExecutorStart_hook_type next_executor_start;
/* When the statement began that loaded this library. */
static TimestampTz loading_statement;

#define FUSE(field) ((field) = (void *) fuse_expression((Node *) (field)))

/* NOLINTBEGIN(misc-no-recursion): bounded by check_stack_depth() */
static void fuse_plan(Plan *plan);

static void
fuse_plans(List *plans)
{
	ListCell *cell = NULL;

	foreach (cell, plans)
		fuse_plan(lfirst(cell));
}

static void
fuse_plan(Plan *plan)
{
	/* Another extension's node may read its expressions, or send them to another server. */
	if (plan == NULL || IsA(plan, CustomScan))
		return;
	check_stack_depth();
	FUSE(plan->targetlist);
	FUSE(plan->qual);
	fuse_plan(plan->lefttree);
	fuse_plan(plan->righttree);
	switch (nodeTag(plan))
	{
		case T_NestLoop:
		case T_MergeJoin:
			FUSE(((Join *) plan)->joinqual);
			break;
		case T_HashJoin:
			FUSE(((Join *) plan)->joinqual);
			FUSE(((HashJoin *) plan)->hashclauses);
			FUSE(((HashJoin *) plan)->hashkeys);
			break;
		case T_Hash:
			FUSE(((Hash *) plan)->hashkeys);
			break;
		case T_Result:
			FUSE(((Result *) plan)->resconstantqual);
			break;
		case T_FunctionScan:
			FUSE(((FunctionScan *) plan)->functions);
			break;
		case T_ValuesScan:
			FUSE(((ValuesScan *) plan)->values_lists);
			break;
		case T_ModifyTable:
			FUSE(((ModifyTable *) plan)->returningLists);
			FUSE(((ModifyTable *) plan)->onConflictSet);
#if PG_VERSION_NUM >= 150000
			FUSE(((ModifyTable *) plan)->mergeActionLists);
#endif
			break;
		case T_SubqueryScan:
			fuse_plan(((SubqueryScan *) plan)->subplan);
			break;
		case T_Append:
			fuse_plans(((Append *) plan)->appendplans);
			break;
		case T_MergeAppend:
			fuse_plans(((MergeAppend *) plan)->mergeplans);
			break;
		default:
			break;
	}
}
/* NOLINTEND(misc-no-recursion) */

static void
fuse_statement(PlannedStmt *statement)
{
	if (fusion_enabled)
	{
		fuse_plan(statement->planTree);
		fuse_plans(statement->subplans);
	}
}

static PlannedStmt *
plan_and_fuse(Query *query, const char *source, int options, ParamListInfo parameters)
{
	PlannedStmt *statement = (next_planner != NULL ? next_planner : standard_planner)(
		query, source, options, parameters);

	fuse_statement(statement);
	return statement;
}

/*
 * The planning that loads this library has already passed the planner's hook. So for the rest of
 * that statement plans are also fused as they start, which leaves one that is fused as it is.
 */
static void
fuse_and_start(QueryDesc *query, int flags)
{
	if (GetCurrentStatementStartTimestamp() == loading_statement && !IsParallelWorker())
	{
		/* The plan may be a cached one. */
		MemoryContext before = MemoryContextSwitchTo(GetMemoryChunkContext(query->plannedstmt));

		fuse_statement(query->plannedstmt);
		MemoryContextSwitchTo(before);
	}
	(next_executor_start != NULL ? next_executor_start : standard_ExecutorStart)(query, flags);
}

void
fusion_install(void)
{
	loading_statement = GetCurrentStatementStartTimestamp();
	next_planner = planner_hook;
	planner_hook = plan_and_fuse;
	next_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = fuse_and_start;
}

/* The planner calls a function's support function, and so loads this library in time to fuse. */
ENTRY_POINT(tensor_fusion_support)
{
	PG_RETURN_POINTER(NULL);
}

/* The same, and marks a function as one that reads its first argument with stream_arg(). */
ENTRY_POINT(tensor_stream_support)
{
	PG_RETURN_POINTER(NULL);
}
