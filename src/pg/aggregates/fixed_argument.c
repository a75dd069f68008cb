/*
 * Proving from the plan that an aggregate's argument is the same for every row.
 *
 * Constants are, and so are parameters, which include the results of uncorrelated subqueries. A
 * parameter changes only when the aggregate starts again. A column is the same if it comes from a
 * plan of one row that runs once, as in a join with a subquery that stacks the queries.
 */
#include "pg/aggregates/fixed_argument.h"

#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "parser/parsetree.h"

static bool
has_at_most_one_row(const PlannedStmt *statement, const Plan *plan)
{
	check_stack_depth();
	switch (nodeTag(plan))
	{
		case T_Agg:
			return ((const Agg *) plan)->aggstrategy == AGG_PLAIN &&
				   ((const Agg *) plan)->groupingSets == NIL;
		case T_Result:
			return outerPlan(plan) == NULL;
		case T_Material:
			return has_at_most_one_row(statement, outerPlan(plan));
		case T_SubqueryScan:
			return has_at_most_one_row(statement, ((const SubqueryScan *) plan)->subplan);
		case T_CteScan:
			return has_at_most_one_row(
				statement, list_nth(statement->subplans, ((const CteScan *) plan)->ctePlanId - 1));
		default:
			return false;
	}
}

/* The child that a column comes from, if that child computes its rows only once. Else NULL. */
static const Plan *
source_of(const Plan *plan, const Var *column)
{
	bool is_outer = column->varno == OUTER_VAR;

	if (IsA(plan, NestLoop) && column->varno == INNER_VAR)
	{
		bool rewinds =
			((const NestLoop *) plan)->nestParams == NIL && IsA(innerPlan(plan), Material);

		return rewinds ? innerPlan(plan) : NULL;
	}
	if (IsA(plan, Agg) || IsA(plan, Sort) || IsA(plan, NestLoop) || IsA(plan, HashJoin) ||
		IsA(plan, MergeJoin))
		return is_outer ? outerPlan(plan) : NULL;
	return NULL;
}

/* `expression` is one that `plan` evaluates. */
static bool
is_fixed(const PlannedStmt *statement, const Plan *plan, const Expr *expression)
{
	check_stack_depth();
	while (IsA(expression, RelabelType))
		expression = ((const RelabelType *) expression)->arg;
	if (IsA(expression, Const) || IsA(expression, Param))
		return true;
	if (!IsA(expression, Var))
		return false;

	const Var *column = (const Var *) expression;
	const Plan *source = source_of(plan, column);

	if (source == NULL)
		return false;
	if (has_at_most_one_row(statement, source))
		return true;

	const TargetEntry *entry = get_tle_by_resno(source->targetlist, column->varattno);

	return entry != NULL && is_fixed(statement, source, entry->expr);
}

bool
is_fixed_argument(FunctionCallInfo fcinfo, int n)
{
	/* NULL in a window, and outside an aggregate. */
	const Aggref *call = AggGetAggref(fcinfo);

	ASSERT(n > 0);
	if (call == NULL || n > list_length(call->args))
		return false;

	const PlanState *node = (const PlanState *) fcinfo->context;

	return is_fixed(node->state->es_plannedstmt, node->plan,
					list_nth_node(TargetEntry, call->args, n - 1)->expr);
}
