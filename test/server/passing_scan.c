/* Stands for another extension: it puts a custom scan of its own on top of each SELECT's plan. */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/planner.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	Plan *child = linitial(((CustomScan *) node->ss.ps.plan)->custom_plans);

	node->custom_ps = list_make1(ExecInitNode(child, estate, flags));
}

static TupleTableSlot *
next_tuple(CustomScanState *node)
{
	TupleTableSlot *slot = ExecProcNode(linitial(node->custom_ps));

	return TupIsNull(slot) ? NULL : ExecCopySlot(node->ss.ss_ScanTupleSlot, slot);
}

static void
end_scan(CustomScanState *node)
{
	ExecEndNode(linitial(node->custom_ps));
}

static Node *
create_state(CustomScan *scan)
{
	static const CustomExecMethods methods = {.CustomName = "Passing",
											  .BeginCustomScan = begin_scan,
											  .ExecCustomScan = next_tuple,
											  .EndCustomScan = end_scan};
	CustomScanState *state = makeNode(CustomScanState);

	state->methods = &methods;
	return (Node *) state;
}

static PlannedStmt *
plan_and_wrap(Query *query, const char *source, int options, ParamListInfo parameters)
{
	static const CustomScanMethods methods = {"Passing", create_state};
	PlannedStmt *statement = standard_planner(query, source, options, parameters);
	CustomScan *scan = makeNode(CustomScan);
	ListCell *cell = NULL;

	if (statement->commandType != CMD_SELECT)
		return statement;
	foreach (cell, statement->planTree->targetlist)
	{
		TargetEntry *entry = flatCopyTargetEntry(lfirst(cell));
		TargetEntry *column = flatCopyTargetEntry(entry);
		Var *var = makeVarFromTargetEntry(INDEX_VAR, entry);

		entry->expr = (Expr *) var;
		column->expr = (Expr *) makeNullConst(var->vartype, var->vartypmod, var->varcollid);
		scan->scan.plan.targetlist = lappend(scan->scan.plan.targetlist, entry);
		scan->custom_scan_tlist = lappend(scan->custom_scan_tlist, column);
	}
	scan->custom_plans = list_make1(statement->planTree);
	scan->methods = &methods;
	statement->planTree = (Plan *) scan;
	return statement;
}

void
_PG_init(void)
{
	planner_hook = plan_and_wrap;
}
