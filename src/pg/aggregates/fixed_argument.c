/*
 * Proving from the plan that an aggregate's argument is the same for every row.
 *
 * Constants are, and so are parameters, which include the results of uncorrelated subqueries. A
 * parameter changes only when the aggregate starts again. A column is the same if it comes from a
 * plan of one row that runs once, as in a join with a subquery that stacks the queries.
 */
#include "pg/aggregates/fixed_argument.h"

#include "nodes/execnodes.h"
#include "parser/parsetree.h"

static bool
has_at_most_one_row(const PlannedStmt *statement, const Plan *plan)
{
	for (;;)
		switch (nodeTag(plan))
		{
			case T_Agg:
				return ((const Agg *) plan)->aggstrategy == AGG_PLAIN &&
					   ((const Agg *) plan)->groupingSets == NIL;
			case T_Result:
				return outerPlan(plan) == NULL;
			case T_Material:
				plan = outerPlan(plan);
				break;
			case T_SubqueryScan:
				plan = ((const SubqueryScan *) plan)->subplan;
				break;
			case T_CteScan:
				plan = list_nth(statement->subplans, ((const CteScan *) plan)->ctePlanId - 1);
				break;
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
	for (;;)
	{
		while (IsA(expression, RelabelType))
			expression = ((const RelabelType *) expression)->arg;
		if (!IsA(expression, Var))
			return IsA(expression, Const) || IsA(expression, Param);

		const Var *column = (const Var *) expression;

		plan = source_of(plan, column);
		if (plan == NULL)
			return false;
		if (has_at_most_one_row(statement, plan))
			return true;

		const TargetEntry *entry = get_tle_by_resno(plan->targetlist, column->varattno);

		if (entry == NULL)
			return false;
		expression = entry->expr;
	}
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
