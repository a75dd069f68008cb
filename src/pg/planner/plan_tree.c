/* Visiting the nodes and the expressions of a finished plan. */
#include "pg/planner/plan_tree.h"

#include "nodes/nodeFuncs.h"

static List *
append_if_set(List *fields, void *field)
{
	return *(void **) field != NULL ? lappend(fields, field) : fields;
}

List *
plan_children(Plan *plan)
{
	List *children = append_if_set(append_if_set(NIL, &plan->lefttree), &plan->righttree);
	List *members = IsA(plan, Append)		 ? ((Append *) plan)->appendplans
					: IsA(plan, CustomScan)	 ? ((CustomScan *) plan)->custom_plans
					: IsA(plan, MergeAppend) ? ((MergeAppend *) plan)->mergeplans
											 : NIL;
	ListCell *cell = NULL;

	foreach (cell, members)
		children = lappend(children, &lfirst(cell));
	return IsA(plan, SubqueryScan) ? lappend(children, &((SubqueryScan *) plan)->subplan)
								   : children;
}

List *
plan_expressions(Plan *plan)
{
	List *fields = append_if_set(append_if_set(NIL, &plan->targetlist), &plan->qual);

	switch (nodeTag(plan))
	{
		case T_NestLoop:
		case T_MergeJoin:
			return append_if_set(fields, &((Join *) plan)->joinqual);
		case T_HashJoin:
			fields = append_if_set(fields, &((Join *) plan)->joinqual);
			fields = append_if_set(fields, &((HashJoin *) plan)->hashclauses);
			return append_if_set(fields, &((HashJoin *) plan)->hashkeys);
		case T_Hash:
			return append_if_set(fields, &((Hash *) plan)->hashkeys);
		case T_Result:
			return append_if_set(fields, &((Result *) plan)->resconstantqual);
		case T_FunctionScan:
			return append_if_set(fields, &((FunctionScan *) plan)->functions);
		case T_CustomScan:
			return append_if_set(fields, &((CustomScan *) plan)->custom_exprs);
		case T_TableFuncScan:
			return append_if_set(fields, &((TableFuncScan *) plan)->tablefunc);
		case T_ValuesScan:
			return append_if_set(fields, &((ValuesScan *) plan)->values_lists);
		case T_ModifyTable:
#if PG_VERSION_NUM >= 150000
			fields = append_if_set(fields, &((ModifyTable *) plan)->mergeActionLists);
#endif
			fields = append_if_set(fields, &((ModifyTable *) plan)->returningLists);
			return append_if_set(fields, &((ModifyTable *) plan)->onConflictSet);
		default:
			return fields;
	}
}

static bool
collect_subplans(Node *node, void *found)
{
	if (node != NULL && IsA(node, SubPlan))
		*(List **) found = lappend(*(List **) found, node);
	return expression_tree_walker(node, collect_subplans, found);
}

List *
subplans_in(Node *expression)
{
	List *found = NIL;

	collect_subplans(expression, &found);
	return found;
}
