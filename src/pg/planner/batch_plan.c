/*
 * Putting batch nodes into a finished plan.
 *
 * A batch node goes above a scan or a join and takes over its target list, or goes below an
 * aggregate and computes its arguments.
 */
#include "pg/planner/batch_plan.h"

#include "pg/batch/node.h"
#include "pg/planner/batch_columns.h"
#include "pg/planner/plan_tree.h"
#include "pg/planner/read_ahead.h"
#include "pg/planner/widths.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include <float.h>

#define FEWEST_ROWS 8
#define SHORT_VALUE_BYTES 288

/* What the nodes above may do with a node's rows. */
typedef struct Demand
{
	/* Move backward, go back to a mark, or ask which row of the table is the current one. */
	bool needs_position;
	/* Stop early, after about `rows` rows. */
	bool is_limited;
	double rows;
} Demand;

typedef struct Batching
{
	PlannedStmt *statement;
	int node_count;
	/* The node whose expressions are being looked at. */
	Plan *plan;
} Batching;

static const Demand every_row = {false, false, DBL_MAX};

static bool
is_short(const Var *var, void *argument)
{
	const Batching *batching = argument;
	int64 bytes = estimate_value_bytes(batching->statement, batching->plan, var);

	return bytes >= 0 && bytes <= SHORT_VALUE_BYTES;
}

static BatchColumns
start_columns(Batching *batching, Plan *plan)
{
	batching->plan = plan;
	return (BatchColumns){.is_short = is_short, .argument = batching};
}

/* `like` is the node whose estimates and parameters the new one shares. */
static CustomScan *
make_batch_node(Batching *batching, const Plan *like, Plan *child, const BatchColumns *columns,
				List *sources, int early_quals)
{
	CustomScan *scan = makeNode(CustomScan);
	Plan *plan = &scan->scan.plan;

	plan->startup_cost = like->startup_cost;
	plan->total_cost = like->total_cost;
	plan->plan_rows = like->plan_rows;
	plan->plan_width = like->plan_width;
	plan->parallel_safe = like->parallel_safe;
	plan->extParam = bms_copy(like->extParam);
	plan->allParam = bms_copy(like->allParam);
	/* An id need only be unique. PostgreSQL counts up from 0, so these count down from the top. */
	plan->plan_node_id = PG_INT32_MAX - batching->node_count++;
	plan->lefttree = child;
	scan->methods = &batch_scan_methods;
	scan->custom_scan_tlist = scan_tuple_columns(columns, sources);
	scan->custom_private =
		list_make4_int(list_length(columns->copied), list_length(columns->computed), early_quals,
					   columns->may_fail);
	return scan;
}

/*
 * A node evaluates a row's expressions only when that row is due, so a sequence advances as it
 * would without it. A subquery would be started twice.
 */
static bool
can_take_over(Node *expression)
{
	return !contain_subplans(expression) && !contain_volatile_functions_not_nextval(expression);
}

/* The leading quals that cannot fail stay where they are, and so drop rows before they are copied.
 */
static int
count_safe_quals(List *quals)
{
	int count = 0;

	while (count < list_length(quals) && expression_risk(list_nth(quals, count)) == RISK_NONE)
		count++;
	return count;
}

/*
 * Collects the calls of the first qual that has any, or else those of the target list. Returns how
 * many quals come before the calls, or -1 if there is nothing to batch. Row-level security puts its
 * quals before any call of ours, so no call sees a row that they hide.
 */
static int
collect_after_quals(BatchColumns *columns, List *quals, List *targets)
{
	for (int i = 0; i < list_length(quals); i++)
	{
		if (collect_batch_calls(columns, list_nth(quals, i)))
			return i;
		if (expression_risk(list_nth(quals, i)) == RISK_UNKNOWN)
			return -1;
		columns->may_fail = true;
	}
	return collect_batch_calls(columns, (Node *) targets) ? list_length(quals) : -1;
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
			return true;
		case T_Result:
		case T_SubqueryScan:
		case T_Gather:
		case T_GatherMerge:
			/* These pass a LIMIT down to a sort, which a batch node could not. */
			return !demand->is_limited;
		default:
			return false;
	}
}

/* Returns the batch node, or else the plan unchanged. */
static Plan *
batch_above(Batching *batching, Plan *plan, const Demand *demand)
{
	if (demand->needs_position || Min(plan->plan_rows, demand->rows) < FEWEST_ROWS ||
		!can_go_above(plan, demand))
		return plan;

	BatchColumns columns = start_columns(batching, plan);
	int kept_quals = count_safe_quals(plan->qual);
	List *quals = list_copy_tail(plan->qual, kept_quals);
	List *targets = plan->targetlist;
	Node *all = (Node *) list_make2(quals, targets);
	int early_quals = collect_after_quals(&columns, quals, targets);

	if (early_quals < 0 || !can_take_over(all) || !can_read_ahead(batching->statement, plan, true))
		return plan;
	collect_copied_columns(&columns, all);

	List *sources = project_copied_columns(plan, &columns);
	Plan *node = (Plan *) make_batch_node(batching, plan, plan, &columns, sources, early_quals);

	for (int i = 0; i < list_length(quals); i++)
		node->qual =
			lappend(node->qual, over_scan_tuple(&columns, list_nth(quals, i), i >= early_quals));
	node->targetlist = (List *) over_scan_tuple(&columns, (Node *) targets, true);
	node->initPlan = plan->initPlan;
	plan->initPlan = NIL;
	plan->qual = list_truncate(plan->qual, kept_quals);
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

/* Inlining evaluates an output of the child at another time, and perhaps twice. */
static bool
can_inline_outputs(const Plan *plan)
{
	ListCell *cell = NULL;

	foreach (cell, plan->targetlist)
		if (expression_risk((Node *) lfirst_node(TargetEntry, cell)->expr) != RISK_NONE)
			return false;
	return true;
}

static Node *
inline_child_columns(Node *node, void *child)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, inline_child_columns, child);
	return (Node *) list_nth_node(TargetEntry, ((Plan *) child)->targetlist,
								  ((Var *) node)->varattno - 1)
		->expr;
}

/* The calls become new columns after those of the aggregate's old child. */
typedef struct AggregateInputs
{
	List *calls;
	List *used;
	int old_count;
} AggregateInputs;

static Node *
read_calls_from_child(Node *node, void *argument)
{
	AggregateInputs *inputs = argument;

	if (node == NULL || !list_member(inputs->calls, node))
		return expression_tree_mutator(node, read_calls_from_child, inputs);
	inputs->used = list_append_unique(inputs->used, node);

	int position = 0;

	while (!equal(list_nth(inputs->used, position), node))
		position++;
	return (Node *) makeVar(OUTER_VAR, (AttrNumber) (inputs->old_count + position + 1),
							exprType(node), exprTypmod(node), exprCollation(node), 0);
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

/* An aggregate that is stopped early may have read a row whose arguments it never evaluates. */
static void
batch_below(Batching *batching, Agg *agg, const Demand *demand)
{
	Plan *child = agg->plan.lefttree;
	BatchColumns columns = start_columns(batching, &agg->plan);
	List *aggregates = NIL;
	ListCell *cell = NULL;

	if (agg->groupingSets != NIL || child->plan_rows < FEWEST_ROWS ||
		(agg->aggstrategy != AGG_PLAIN && (demand->is_limited || demand->needs_position)))
		return;
	list_aggregates((Node *) list_make2(agg->plan.targetlist, agg->plan.qual), &aggregates);
	foreach (cell, aggregates)
		if (lfirst_node(Aggref, cell)->aggfilter == NULL)
			collect_batch_calls(&columns, (Node *) lfirst_node(Aggref, cell)->args);
	if (columns.calls == NIL)
		return;

	/* Quals of the child that can fail move into the batch node, through batch_above(). */
	bool is_direct = can_read_ahead(batching->statement, child, false);
	AggregateInputs inputs = {columns.calls, NIL, list_length(child->targetlist)};
	Agg changed = *agg;

	changed.plan.targetlist =
		(List *) read_calls_from_child((Node *) agg->plan.targetlist, &inputs);
	changed.plan.qual = (List *) read_calls_from_child((Node *) agg->plan.qual, &inputs);

	List *targets = targets_for_aggregate(&changed, inputs.used);
	Plan *node = NULL;

	if (is_direct)
	{
		collect_copied_columns(&columns, (Node *) targets);
		node = (Plan *) make_batch_node(batching, child, child, &columns, columns.copied, 0);
		node->targetlist = (List *) over_scan_tuple(&columns, (Node *) targets, true);
	}
	else
	{
		Plan *merged = copyObject(child);

		merged->targetlist = (List *) inline_child_columns((Node *) targets, child);
		node = batch_above(batching, merged, &every_row);
		if (node == merged || !can_inline_outputs(child))
			return;
	}
	/* The calls may read the parameters of the aggregate's own subqueries. */
	node->extParam = bms_union(node->extParam, agg->plan.allParam);
	node->allParam = bms_union(node->allParam, agg->plan.allParam);
	changed.plan.lefttree = node;
	*agg = changed;
}

static Demand
demand_on_child(const Plan *parent, const Plan *child, Demand demand)
{
	if (IsA(parent, Sort) || IsA(parent, Hash) ||
		(IsA(parent, Agg) && ((const Agg *) parent)->aggstrategy != AGG_SORTED))
		return every_row;
	if (IsA(parent, Material))
		demand.needs_position = false;
	if (IsA(parent, MergeJoin) && child == parent->righttree)
		demand.needs_position = true;
	if (IsA(parent, Limit))
	{
		demand.is_limited = true;
		demand.rows = Min(demand.rows, parent->plan_rows);
	}
	/* A join may stop reading either side. */
	else if (parent->righttree != NULL)
		demand.is_limited = true;
	return demand;
}

static Plan *
batch_plan(Batching *batching, Plan *plan, const Demand *demand)
{
	if (plan == NULL)
		return NULL;
	check_stack_depth();
	if (IsA(plan, ForeignScan) ||
		(IsA(plan, CustomScan) && ((CustomScan *) plan)->methods != &batch_scan_methods))
		return plan;
	if (IsA(plan, Agg))
		batch_below(batching, (Agg *) plan, demand);

	Plan *top = batch_above(batching, plan, demand);
	List *children = plan_children(plan);
	ListCell *cell = NULL;

	foreach (cell, children)
	{
		Plan **child = lfirst(cell);
		Demand own = demand_on_child(plan, *child, *demand);

		*child = batch_plan(batching, *child, &own);
	}
	return top;
}

/* NOLINTEND(misc-no-recursion) */

void
batch_statement(PlannedStmt *statement, bool is_cursor)
{
	Demand top = {is_cursor, false, DBL_MAX};
	/* A subquery may be read only as far as its first row. */
	Demand partial = {false, true, DBL_MAX};
	ListCell *cell = NULL;

	/* Rechecking a locked row runs the plan again for that row alone. */
	if (statement->invalItems == NIL || statement->rowMarks != NIL || statement->hasModifyingCTE ||
		(statement->commandType != CMD_SELECT && statement->commandType != CMD_INSERT))
		return;

	Batching batching = {statement, 0, NULL};

	statement->planTree = batch_plan(&batching, statement->planTree, &top);
	foreach (cell, statement->subplans)
		lfirst(cell) = batch_plan(&batching, lfirst(cell), &partial);
}
