/* Finding volatile calls, writes and row locks in a plan. */
#include "pg/planner/effects.h"

#include "pg/planner/plan_tree.h"

#include "miscadmin.h"
#include "optimizer/optimizer.h"

/* NOLINTBEGIN(misc-no-recursion): bounded by check_stack_depth() */
static bool plan_has_effects(const PlannedStmt *statement, Plan *plan, bool has_started);

bool
expression_has_effects(const PlannedStmt *statement, Node *expression)
{
	List *subplans = subplans_in(expression);
	ListCell *cell = NULL;

	foreach (cell, subplans)
		if (plan_has_effects(statement,
							 list_nth(statement->subplans, lfirst_node(SubPlan, cell)->plan_id - 1),
							 false))
			return true;
	return contain_volatile_functions(expression);
}

/* Whether the child has started by the time that its parent gives a row, and never starts again. */
static bool
starts_with_parent(const Plan *parent, const Plan *child)
{
	if (IsA(parent, NestLoop) && ((const NestLoop *) parent)->nestParams == NIL &&
		(IsA(child, Material) || IsA(child, FunctionScan)))
		return true;
	return child == parent->lefttree || IsA(child, Hash) || IsA(parent, SubqueryScan);
}

/* With `has_started`, the plan has given its first row. */
static bool
plan_has_effects(const PlannedStmt *statement, Plan *plan, bool has_started)
{
	List *expressions = plan_expressions(plan);
	List *children = plan_children(plan);
	ListCell *cell = NULL;

	check_stack_depth();
	if (has_started && (IsA(plan, Sort) || IsA(plan, Hash)))
		return false;
	if (IsA(plan, ModifyTable) || IsA(plan, LockRows))
		return true;
	if (IsA(plan, CteScan) &&
		plan_has_effects(statement,
						 list_nth(statement->subplans, ((CteScan *) plan)->ctePlanId - 1),
						 has_started))
		return true;
	/* A function scan calls its functions before its first row. */
	if (has_started && IsA(plan, FunctionScan))
		expressions = list_delete_ptr(expressions, &((FunctionScan *) plan)->functions);
	foreach (cell, expressions)
		if (expression_has_effects(statement, *(Node **) lfirst(cell)))
			return true;
	foreach (cell, children)
	{
		Plan *child = *(Plan **) lfirst(cell);

		if (plan_has_effects(statement, child, has_started && starts_with_parent(plan, child)))
			return true;
	}
	return false;
}
/* NOLINTEND(misc-no-recursion) */

bool
later_rows_have_effects(const PlannedStmt *statement, Plan *plan)
{
	return plan_has_effects(statement, plan, true);
}
