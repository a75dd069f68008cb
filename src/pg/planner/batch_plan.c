/*
 * Putting batch nodes into a finished plan.
 *
 * A batch node goes above a scan or a join and takes over its target list, or goes below an
 * aggregate and computes its arguments. demand.h has the rule for where it may read ahead.
 */
#include "pg/planner/batch_plan.h"

#include "pg/batch/node.h"
#include "pg/planner/batch_columns.h"
#include "pg/planner/demand.h"
#include "pg/planner/effects.h"
#include "pg/planner/plan_tree.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#define FEWEST_ROWS 8

typedef struct Batching
{
	PlannedStmt *statement;
	int node_count;
	/* For each subplan; NULL until something that reads it has been seen. */
	Demand **subplan_demands;
} Batching;

static bool
allows_batches(const Demand *demand, const Plan *source)
{
	return !demand->is_one_at_a_time && Min(source->plan_rows, demand->rows) >= FEWEST_ROWS;
}

/* The node shares its child's estimates and parameters. */
static Plan *
make_batch_node(Batching *batching, Plan *child, const BatchColumns *columns, List *sources,
				const Demand *demand, int flags)
{
	CustomScan *scan = makeNode(CustomScan);
	Plan *plan = &scan->scan.plan;

#if PG_VERSION_NUM >= 180000
	plan->disabled_nodes = child->disabled_nodes;
	/* EXPLAIN looks only here for the child to blame. The executor never does. */
	if (child->disabled_nodes > 0)
		scan->custom_plans = list_make1(child);
#endif
	plan->startup_cost = child->startup_cost;
	plan->total_cost = child->total_cost;
	plan->plan_rows = child->plan_rows;
	plan->plan_width = child->plan_width;
	plan->parallel_safe = child->parallel_safe;
	plan->extParam = bms_copy(child->extParam);
	plan->allParam = bms_copy(child->allParam);
	/* An id need only be unique. PostgreSQL counts up from 0, so these count down from the top. */
	plan->plan_node_id = PG_INT32_MAX - batching->node_count++;
	plan->lefttree = child;
	scan->methods = &batch_scan_methods;
	scan->custom_scan_tlist = scan_tuple_columns(columns, sources);
	scan->custom_private =
		list_make5(makeInteger(list_length(columns->copied)), makeInteger(demand->run_count),
				   makeInteger(flags), columns->calls, demand->stoppers);
	return plan;
}

/*
 * Collects the calls of the first qual that has any, or else those of the target list. Returns how
 * many quals come before the calls, or -1 if there is nothing to batch. Those quals stay below the
 * node, so no call sees a row that they drop, or that row-level security hides.
 */
static int
collect_after_quals(BatchColumns *columns, const Plan *plan)
{
	for (int i = 0; i < list_length(plan->qual); i++)
		if (collect_batch_calls(columns, list_nth(plan->qual, i)))
			return i;
	return collect_batch_calls(columns, (Node *) plan->targetlist) ? list_length(plan->qual) : -1;
}

/* Makes the plan's target list the copied columns, and returns Vars that read them from above. */
static List *
project_copied_columns(Plan *plan, const BatchColumns *columns)
{
	List *sources = NIL;
	ListCell *cell = NULL;

	plan->targetlist = NIL;
	foreach (cell, columns->copied)
	{
		TargetEntry *entry =
			makeTargetEntry(lfirst(cell), (AttrNumber) (list_length(sources) + 1), NULL, false);

		plan->targetlist = lappend(plan->targetlist, entry);
		sources = lappend(sources, makeVarFromTargetEntry(OUTER_VAR, entry));
	}
	return sources;
}

/* A batch node can show one table's position, but WHERE CURRENT OF asks each table of an Append. */
static bool
leads_to_append(const Plan *plan)
{
	while (plan != NULL && (IsA(plan, Result) || IsA(plan, Limit) || IsA(plan, SubqueryScan)))
		plan = IsA(plan, SubqueryScan) ? ((const SubqueryScan *) plan)->subplan : plan->lefttree;
	return plan != NULL && IsA(plan, Append);
}

/* Whether the node's quals and target list read nothing but its input's columns. */
static bool
can_go_above(const Plan *plan, const Demand *demand)
{
	switch (nodeTag(plan))
	{
		case T_SeqScan:
		case T_SampleScan:
		case T_IndexScan:
		case T_IndexOnlyScan:
		case T_BitmapHeapScan:
		case T_TidRangeScan:
		case T_FunctionScan:
		case T_ValuesScan:
		case T_CteScan:
		case T_NestLoop:
		case T_HashJoin:
		case T_MergeJoin:
		case T_Gather:
		case T_GatherMerge:
			return true;
		case T_Result:
		case T_SubqueryScan:
			return !demand->shows_position || !leads_to_append(plan);
		default:
			return false;
	}
}

/* Returns the batch node, or else the plan unchanged. */
static Plan *
batch_above(Batching *batching, Plan *plan, const Demand *demand)
{
	if (!allows_batches(demand, plan) || !can_go_above(plan, demand))
		return plan;

	BatchColumns columns = {batching->statement, plan, NIL, NIL, NIL};
	int kept_quals = collect_after_quals(&columns, plan);

	if (kept_quals < 0)
		return plan;

	List *all_quals = plan->qual;
	List *quals = list_copy_tail(all_quals, kept_quals);
	List *targets = plan->targetlist;
	Node *taken = (Node *) list_make2(quals, targets);

	plan->qual = list_truncate(list_copy(all_quals), kept_quals);
	plan->targetlist = NIL;
	/* A row's target list is evaluated when the row is due, so a sequence advances in order. */
	if (contain_volatile_functions_not_nextval(taken) ||
		later_rows_have_effects(batching->statement, plan))
	{
		plan->qual = all_quals;
		plan->targetlist = targets;
		return plan;
	}
	collect_copied_columns(&columns, taken);

	int flags = (demand->has_sort_bound && quals == NIL ? BATCH_BOUNDS_SORT : 0) |
				(demand->shows_position ? BATCH_SHOWS_POSITION : 0);
	Plan *node = make_batch_node(batching, plan, &columns, project_copied_columns(plan, &columns),
								 demand, flags);

	node->qual = (List *) over_scan_tuple(&columns, (Node *) quals);
	node->targetlist = (List *) over_scan_tuple(&columns, (Node *) targets);
	node->initPlan = plan->initPlan;
	plan->initPlan = NIL;
	return node;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by check_stack_depth() */
static bool
list_aggregates(Node *node, void *found)
{
	if (node == NULL || !IsA(node, Aggref))
		return expression_tree_walker(node, list_aggregates, found);
	*(List **) found = lappend(*(List **) found, node);
	return false;
}

/* The calls become new columns after those of the aggregate's old child. */
typedef struct AggregateInputs
{
	const BatchColumns *columns;
	List *used;
	int old_count;
} AggregateInputs;

static bool
is_batched_call(const BatchColumns *columns, const Node *node)
{
	ListCell *cell = NULL;

	foreach (cell, columns->calls)
		if (equal(list_nth(columns->derived, lfirst_int(cell)), node))
			return true;
	return false;
}

/* The aggregate makes the call itself for a row that no batch has computed, if it comes to that. */
static Node *
read_calls_from_child(Node *node, void *argument)
{
	AggregateInputs *inputs = argument;

	if (node == NULL || !is_batched_call(inputs->columns, node))
		return expression_tree_mutator(node, read_calls_from_child, inputs);

	CoalesceExpr *either = makeNode(CoalesceExpr);
	int position = 0;

	inputs->used = list_append_unique(inputs->used, node);
	while (!equal(list_nth(inputs->used, position), node))
		position++;
	either->coalescetype = exprType(node);
	either->coalescecollid = exprCollation(node);
	either->args = list_make2(makeVar(OUTER_VAR, (AttrNumber) (inputs->old_count + position + 1),
									  exprType(node), exprTypmod(node), exprCollation(node), 0),
							  node);
	either->location = -1;
	return (Node *) either;
}

/* What the aggregate still reads keeps its position. The other positions hold NULL. */
static List *
targets_for_aggregate(const Agg *agg, List *calls)
{
	BatchColumns read = {0};
	Bitmapset *needed = NULL;
	List *targets = NIL;
	ListCell *cell = NULL;

	collect_copied_columns(&read, (Node *) list_make2(agg->plan.targetlist, agg->plan.qual));
	foreach (cell, read.copied)
		needed = bms_add_member(needed, lfirst_node(Var, cell)->varattno);
	for (int i = 0; i < agg->numCols; i++)
		needed = bms_add_member(needed, agg->grpColIdx[i]);
	foreach (cell, agg->plan.lefttree->targetlist)
	{
		TargetEntry *entry = flatCopyTargetEntry(lfirst(cell));
		Var *var = makeVarFromTargetEntry(OUTER_VAR, entry);

		entry->expr = bms_is_member(entry->resno, needed)
						  ? (Expr *) var
						  : (Expr *) makeNullConst(var->vartype, var->vartypmod, var->varcollid);
		targets = lappend(targets, entry);
	}
	foreach (cell, calls)
		targets =
			lappend(targets, makeTargetEntry(lfirst(cell), (AttrNumber) (list_length(targets) + 1),
											 NULL, false));
	return targets;
}

static void
batch_below(Batching *batching, Agg *agg, const Demand *own)
{
	Plan *child = agg->plan.lefttree;
	Demand demand = demand_on_arguments(agg, own);
	BatchColumns columns = {batching->statement, &agg->plan, NIL, NIL, NIL};
	List *aggregates = NIL;
	ListCell *cell = NULL;

	if (agg->groupingSets != NIL || !allows_batches(&demand, child))
		return;
	list_aggregates((Node *) list_make2(agg->plan.targetlist, agg->plan.qual), &aggregates);
	foreach (cell, aggregates)
		if (lfirst_node(Aggref, cell)->aggfilter == NULL)
			collect_batch_calls(&columns, (Node *) lfirst_node(Aggref, cell)->args);
	if (columns.calls == NIL || later_rows_have_effects(batching->statement, child))
		return;

	AggregateInputs inputs = {&columns, NIL, list_length(child->targetlist)};

	foreach (cell, aggregates)
	{
		Aggref *aggregate = lfirst(cell);

		aggregate->args = (List *) read_calls_from_child((Node *) aggregate->args, &inputs);
	}

	List *targets = targets_for_aggregate(agg, inputs.used);

	collect_copied_columns(&columns, (Node *) targets);

	Plan *node =
		make_batch_node(batching, child, &columns, columns.copied, &demand, BATCH_LEAVES_NULLS);

	node->targetlist = (List *) over_scan_tuple(&columns, (Node *) targets);
	/* The calls may read the parameters of the aggregate's own subqueries. */
	node->extParam = bms_union(node->extParam, agg->plan.allParam);
	node->allParam = bms_union(node->allParam, agg->plan.allParam);
	agg->plan.lefttree = node;
}

static void
add_reader(Batching *batching, int plan_id, Demand demand)
{
	Demand **known = &batching->subplan_demands[plan_id - 1];

	if (*known == NULL)
		*(*known = palloc(sizeof(Demand))) = all_rows;
	**known = demand_of_either(*known, &demand);
}

static void
note_subplan_readers(Batching *batching, Plan *plan, const Demand *demand)
{
	List *expressions = plan_expressions(plan);
	List *subplans = list_copy(plan->initPlan);
	ListCell *cell = NULL;

	foreach (cell, expressions)
		subplans = list_concat(subplans, subplans_in(*(Node **) lfirst(cell)));
	foreach (cell, subplans)
		if (lfirst_node(SubPlan, cell)->subLinkType != CTE_SUBLINK)
			add_reader(batching, lfirst_node(SubPlan, cell)->plan_id,
					   demand_on_subplan(lfirst(cell)));
	if (IsA(plan, CteScan))
		add_reader(batching, ((CteScan *) plan)->ctePlanId, *demand);
}

static Plan *
batch_plan(Batching *batching, Plan *plan, const Demand *demand)
{
	if (plan == NULL)
		return NULL;
	check_stack_depth();
	if (batching->statement->subplans != NIL)
		note_subplan_readers(batching, plan, demand);

	Plan *top = batch_above(batching, plan, demand);
	List *children = plan_children(plan);
	Demand own = top == plan ? *demand : demand_without_count(demand);
	ListCell *cell = NULL;

	foreach (cell, children)
	{
		Plan **child = lfirst(cell);
		Demand below = demand_on_child(plan, *child, &own);

		*child = batch_plan(batching, *child, &below);
	}
	if (IsA(plan, Agg))
		batch_below(batching, (Agg *) plan, demand);
	return top;
}
/* NOLINTEND(misc-no-recursion) */

void
batch_statement(PlannedStmt *statement, bool is_cursor)
{
	/* A plan depends on every function in it that is not built in. */
	if (statement->invalItems == NIL)
		return;

	int subplan_count = list_length(statement->subplans);
	Batching batching = {statement, 0, palloc0(sizeof(Demand *) * (size_t) subplan_count)};
	Demand top = demand_on_root(is_cursor);

	statement->planTree = batch_plan(&batching, statement->planTree, &top);
	/* A subplan is planned before any that reads it. */
	for (int i = subplan_count - 1; i >= 0; i--)
	{
		Plan **subplan = (Plan **) &lfirst(list_nth_cell(statement->subplans, i));
		const Demand *demand = batching.subplan_demands[i];

		/* A write in WITH runs to its end, whatever reads it. */
		if (*subplan != NULL && IsA(*subplan, ModifyTable))
			demand = &all_rows;
		*subplan = batch_plan(&batching, *subplan, demand != NULL ? demand : &one_at_a_time);
	}
}
