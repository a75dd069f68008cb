/*
 * The demand for a plan node's rows, worked out from the root down.
 *
 * A batch node reads a row only if the plan would have read it anyway. So it needs to know how many
 * rows it is sure to be asked for. That is all of them, unless something above may stop early.
 */
#pragma once

#include "pg/batch/demand.h"

typedef struct Demand
{
	/* The node may be stopped after any row, or moved back. Nothing else here then matters. */
	bool is_one_at_a_time;
	RunCount run_count;
	/* The ids of the limits and hash joins whose states say, at run time, when they will stop. */
	List *stoppers;
	bool is_limited;
	/* An estimate, for deciding whether batches are worth having. */
	double rows;
	/* Whether PostgreSQL passes the nearest limit's bound down to here, for a sort. */
	bool has_sort_bound;
	/* Whether WHERE CURRENT OF looks down to here for a portal's scan. */
	bool shows_position;
} Demand;

extern const Demand all_rows;
extern const Demand one_at_a_time;

Demand demand_on_root(bool is_cursor);
Demand demand_on_child(const Plan *parent, const Plan *child, const Demand *own);
/* Below a node that holds rows back, a count of the rows still wanted would be too high. */
Demand demand_without_count(const Demand *own);
/* For how many of its input rows an aggregate is sure to evaluate its arguments. */
Demand demand_on_arguments(const Agg *agg, const Demand *own);
/* For a subquery in an expression. A CTE's demand is that on its scans. */
Demand demand_on_subplan(const SubPlan *subplan);
/* For a plan that either of two readers may be reading. */
Demand demand_of_either(const Demand *a, const Demand *b);
