/* The demand for a plan node's rows, worked out from the root down. */
#include "pg/planner/demand.h"

#include <float.h>

const Demand all_rows = {.rows = DBL_MAX};
const Demand one_at_a_time = {.is_one_at_a_time = true, .rows = 1};

Demand
demand_on_root(bool is_cursor)
{
	if (is_cursor)
		return one_at_a_time;
	return (Demand){.run_count = RUN_COUNT_PASSES, .rows = DBL_MAX, .shows_position = true};
}

/* The node reads its child to the end, and each row that it reads gives at most one row. */
static Demand
passed_on(const Demand *own)
{
	Demand demand = *own;

	demand.has_sort_bound = demand.shows_position = false;
	return demand;
}

/* The node reads its child to the end only if it is itself read to the end. */
static Demand
all_if_all(const Demand *own)
{
	Demand demand = passed_on(own);

	if (demand.run_count == RUN_COUNT_PASSES)
		demand.run_count = RUN_COUNT_STOPS;
	return own->is_limited ? one_at_a_time : demand;
}

Demand
demand_without_count(const Demand *own)
{
	Demand demand = all_if_all(own);

	demand.shows_position = own->shows_position;
	return demand;
}

static Demand
stopped_by(const Plan *stopper, Demand demand)
{
	demand.stoppers = lappend_int(list_copy(demand.stoppers), stopper->plan_node_id);
	return demand;
}

static Demand
below_limit(const Limit *limit, const Demand *own)
{
	const Const *count = (const Const *) limit->limitCount;
	Demand demand = *own;

	demand.has_sort_bound = count != NULL && !(IsA(count, Const) && count->constisnull);
	if (!demand.has_sort_bound)
		return demand;
	demand.is_limited = true;
	demand.rows = Min(demand.rows, limit->plan.plan_rows);
	return stopped_by(&limit->plan, demand);
}

static Demand
below_join(const Join *join, const Plan *child, const Demand *own)
{
	bool stops_at_match =
		join->inner_unique || join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI;

	if (child == join->plan.righttree)
		return stops_at_match ? one_at_a_time : passed_on(own);

	Demand outer = stops_at_match ? passed_on(own) : all_if_all(own);

	return IsA(join, HashJoin) ? stopped_by(&join->plan, outer) : outer;
}

static bool
has_run_condition(const WindowAgg *window)
{
#if PG_VERSION_NUM >= 150000
	return window->runCondition != NIL;
#else
	return false;
#endif
}

Demand
demand_on_child(const Plan *parent, const Plan *child, const Demand *own)
{
	Demand demand = *own;

	switch (nodeTag(parent))
	{
		case T_Sort:
		case T_Hash:
			return all_rows;
		case T_Agg:
			return ((const Agg *) parent)->aggstrategy == AGG_PLAIN ||
						   ((const Agg *) parent)->aggstrategy == AGG_HASHED
					   ? all_rows
					   : all_if_all(own);
		case T_ModifyTable:
			return ((const ModifyTable *) parent)->returningLists == NIL ? all_rows
																		 : all_if_all(own);
		case T_Limit:
			return below_limit((const Limit *) parent, own);
		case T_NestLoop:
		case T_HashJoin:
			return below_join((const Join *) parent, child, own);
		case T_Append:
			/* Asynchronous children give rows in between those of the others. */
			return ((const Append *) parent)->nasyncplans == 0 ? demand : demand_without_count(own);
		case T_Result:
		case T_SubqueryScan:
			demand.has_sort_bound &= parent->qual == NIL;
			return demand;
		case T_Material:
		case T_Memoize:
		case T_Unique:
		case T_Group:
		case T_LockRows:
			return passed_on(own);
		case T_WindowAgg:
			return has_run_condition((const WindowAgg *) parent) ? one_at_a_time : all_if_all(own);
		case T_SetOp:
			return child == parent->lefttree ? all_if_all(own) : one_at_a_time;
		case T_MergeAppend:
		case T_Gather:
		case T_GatherMerge:
		case T_IncrementalSort:
		case T_ProjectSet:
		case T_RecursiveUnion:
			return all_if_all(own);
		default:
			/* Such as a merge join, or another extension's node. */
			return one_at_a_time;
	}
}

/* A sorted aggregate reads one row past its group, and a hashed one puts off the rows it spills. */
Demand
demand_on_arguments(const Agg *agg, const Demand *own)
{
	return agg->aggstrategy == AGG_PLAIN ? all_rows : all_if_all(own);
}

Demand
demand_on_subplan(const SubPlan *subplan)
{
	return subplan->subLinkType == ARRAY_SUBLINK || subplan->useHashTable ? all_rows
																		  : one_at_a_time;
}

Demand
demand_of_either(const Demand *a, const Demand *b)
{
	return (Demand){.is_one_at_a_time = a->is_one_at_a_time || b->is_one_at_a_time,
					.run_count = Max(a->run_count, b->run_count),
					.stoppers = list_union_int(a->stoppers, b->stoppers),
					.is_limited = a->is_limited || b->is_limited,
					.rows = Min(a->rows, b->rows)};
}
