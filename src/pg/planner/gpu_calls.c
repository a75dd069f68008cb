/*
 * Marking the calls of a finished plan that may use the GPU.
 *
 * The last bits of a GPU's result may differ from the CPU's. An index, a constraint or a partition
 * needs the same bits every time, and so does any value that is compared with one. A function
 * cannot know who called it, so it stays on the CPU unless it has the mark, and only a call in a
 * target list whose result no condition reads gets one. A value that a condition reads, or a key to
 * sort or group by, is "compared". That is worked out from the root down. A kind of node that this
 * file does not know compares all that it reads.
 */
#include "pg/planner/gpu_calls.h"

#include "pg/batch/node.h"
#include "pg/catalog.h"
#include "pg/gpu_mark.h"
#include "pg/planner/constrained_columns.h"
#include "pg/planner/plan_tree.h"
#include "pg/recognise.h"

#include "access/transam.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* In a set of columns, as in a Var, this stands for the whole row. */
#define ALL_COLUMNS 0

typedef struct Marking
{
	PlannedStmt *statement;
	Bitmapset *compared_params;
	/* The subplans that a target list or a CTE scan reads. */
	Bitmapset *projected_subplans;
	/* For each subplan, by its id: its compared columns, and the parameters that it sets. */
	Bitmapset **subplan_columns;
	List **subplan_params;
} Marking;

/* What one plan node compares. */
typedef struct Compared
{
	Marking *marking;
	Bitmapset *outer;
	Bitmapset *inner;
	Bitmapset *scanned;
	/* Equal aggregates share a state, and this holds the numbers of those states. */
	Bitmapset *states;
} Compared;

static void
add_column(Bitmapset **columns, int column)
{
	if (column >= 0)
		*columns = bms_add_member(*columns, column);
}

static bool
has_column(const Bitmapset *columns, int column)
{
	return bms_is_member(column, columns) || bms_is_member(ALL_COLUMNS, columns);
}

static bool
is_ours(Oid function)
{
	return strncmp(function_symbol(function), "tensor_", strlen("tensor_")) == 0;
}

/* A function in SQL or a procedural language may search a table with its arguments. */
static bool
may_compare_arguments(Oid function)
{
	return function >= FirstNormalObjectId && function_symbol(function)[0] == '\0';
}

static bool
is_search_state(Oid type)
{
	Oid input = InvalidOid;
	Oid parameter = InvalidOid;

	getTypeInputInfo(type, &input, &parameter);
	return strcmp(function_symbol(input), "tensor_neighbor_state_in") == 0;
}

static void
mark_aggregate(Aggref *call)
{
	if (call->aggfnoid >= FirstNormalObjectId && call->args != NIL)
		linitial_node(TargetEntry, call->args)->resname = GPU_ARGUMENT_NAME;
}

/* NOLINTBEGIN(misc-no-recursion): the walkers check the stack's depth */
static bool
note_compared(Node *node, void *argument)
{
	Compared *compared = argument;
	Marking *marking = compared->marking;

	if (node == NULL)
		return false;
	if (IsA(node, Var))
		add_column(((Var *) node)->varno == OUTER_VAR	? &compared->outer
				   : ((Var *) node)->varno == INNER_VAR ? &compared->inner
														: &compared->scanned,
				   ((Var *) node)->varattno);
	else if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		marking->compared_params =
			bms_add_member(marking->compared_params, ((Param *) node)->paramid);
	else if (IsA(node, SubPlan))
		add_column(&marking->subplan_columns[((SubPlan *) node)->plan_id], ALL_COLUMNS);
	else if (IsA(node, Aggref))
		compared->states = bms_add_member(compared->states, ((Aggref *) node)->aggtransno);
	return expression_tree_walker(node, note_compared, compared);
}

/* A copy of a node that has only a few fields to change. */
#define FLAT_COPY(type, node) ((type *) memcpy(palloc(sizeof(type)), node, sizeof(type)))

static bool
gives_value(const SubPlan *subplan)
{
	return subplan->subLinkType == EXPR_SUBLINK || subplan->subLinkType == ARRAY_SUBLINK;
}

static bool
is_compared_whole(const Node *node, const Compared *compared)
{
	switch (nodeTag(node))
	{
		case T_TargetEntry:
			return ((const TargetEntry *) node)->ressortgroupref != 0;
		case T_Aggref:
			return bms_is_member(((const Aggref *) node)->aggtransno, compared->states);
		case T_SubPlan:
			return !gives_value((const SubPlan *) node);
		case T_CoerceToDomain:
			return DomainHasConstraints(((const CoerceToDomain *) node)->resulttype);
		case T_WindowFunc:
		case T_NullIfExpr:
			return true;
		default:
			return may_compare_arguments(function_of(node));
	}
}

/* An operator has no field for the mark, so it becomes a call of its function. */
static Node *
marked_call(Node *node)
{
	bool is_cast = IsA(node, FuncExpr) && ((FuncExpr *) node)->funcformat != COERCE_EXPLICIT_CALL;

	if (is_cast || !is_ours(function_of(node)) ||
		(IsA(node, OpExpr) && operator_of_function(function_of(node)) == NULL))
		return node;
	if (IsA(node, OpExpr))
		node =
			(Node *) makeFuncExpr(function_of(node), exprType(node), arguments_of(node),
								  exprCollation(node), exprInputCollation(node), GPU_CALL_FORMAT);
	((FuncExpr *) node)->funcformat = GPU_CALL_FORMAT;
	return node;
}

/* Gives a marked copy of an expression that is not compared, and notes the parts that are. */
static Node *
marked(Node *node, void *argument)
{
	Compared *compared = argument;

	if (node == NULL || is_compared_whole(node, compared))
	{
		note_compared(node, compared);
		return node;
	}
	if (IsA(node, SubPlan))
	{
		Marking *marking = compared->marking;

		marking->projected_subplans =
			bms_add_member(marking->projected_subplans, ((SubPlan *) node)->plan_id);
		note_compared((Node *) ((SubPlan *) node)->args, compared);
		return node;
	}
	if (IsA(node, CaseExpr))
	{
		CaseExpr *choice = FLAT_COPY(CaseExpr, node);

		note_compared((Node *) choice->arg, compared);
		choice->args = (List *) marked((Node *) choice->args, compared);
		choice->defresult = (Expr *) marked((Node *) choice->defresult, compared);
		return (Node *) choice;
	}
	if (IsA(node, CaseWhen))
	{
		CaseWhen *branch = FLAT_COPY(CaseWhen, node);

		note_compared((Node *) branch->expr, compared);
		branch->result = (Expr *) marked((Node *) branch->result, compared);
		return (Node *) branch;
	}
	if (IsA(node, Aggref))
	{
		Aggref *call = FLAT_COPY(Aggref, node);

		note_compared((Node *) call->aggfilter, compared);
		call->args = (List *) marked((Node *) copyObject(call->args), compared);
		mark_aggregate(call);
		return (Node *) call;
	}
	return marked_call(expression_tree_mutator(node, marked, compared));
}

/* nearest_neighbors gives the same bits on any device, so it gets the mark whatever reads it. */
static bool
mark_searches(Node *node, void *unused)
{
	if (node != NULL && IsA(node, Aggref) && is_search_state(((Aggref *) node)->aggtranstype))
		mark_aggregate((Aggref *) node);
	return expression_tree_walker(node, mark_searches, NULL);
}

/* A batch node's columns read those before them, so the last goes first. */
static List *
marked_targets(List *targets, Bitmapset *const *compared_columns, Compared *compared)
{
	List *result = NIL;

	for (int i = list_length(targets) - 1; i >= 0; i--)
	{
		TargetEntry *entry = flatCopyTargetEntry(list_nth(targets, i));

		if (has_column(*compared_columns, entry->resno) || entry->ressortgroupref != 0)
			note_compared((Node *) entry->expr, compared);
		else
			entry->expr = (Expr *) marked((Node *) entry->expr, compared);
		result = lcons(entry, result);
	}
	return result;
}

static void
note_keys(Compared *compared, int count, const AttrNumber *columns)
{
	for (int i = 0; i < count; i++)
		add_column(&compared->outer, columns[i]);
}

/* A value that is written is compared if a constraint, a policy or RETURNING reads its column. */
static void
note_written_columns(Compared *compared, const ModifyTable *write)
{
	ListCell *cell = NULL;

	note_compared((Node *) list_make3(write->returningLists, write->withCheckOptionLists,
									  write->onConflictWhere),
				  compared);
	(void) marked((Node *) write->onConflictSet, compared);
	foreach (cell, write->resultRelations)
	{
		Oid table = rt_fetch(lfirst_int(cell), compared->marking->statement->rtable)->relid;
		Bitmapset *read =
			bms_union(constrained_columns(table), bms_union(compared->scanned, compared->inner));
		List *updated = write->operation == CMD_UPDATE
							? list_nth(write->updateColnosLists, foreach_current_index(cell))
							: NIL;

		if (write->operation != CMD_UPDATE)
			compared->outer = bms_union(compared->outer, read);
		for (int i = 0; i < list_length(updated); i++)
			if (has_column(read, list_nth_int(updated, i)))
				add_column(&compared->outer, i + 1);
	}
}

static bool
is_batch_node(const Plan *plan)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == &batch_scan_methods;
}

/* Notes what a node compares besides its quals. False for a kind that may compare anything. */
static bool
note_conditions(Compared *compared, Plan *plan)
{
	ListCell *cell = NULL;

	switch (nodeTag(plan))
	{
		case T_Sort:
		case T_IncrementalSort:
			note_keys(compared, ((Sort *) plan)->numCols, ((Sort *) plan)->sortColIdx);
			return true;
		case T_GatherMerge:
			note_keys(compared, ((GatherMerge *) plan)->numCols,
					  ((GatherMerge *) plan)->sortColIdx);
			return true;
		case T_MergeAppend:
			note_keys(compared, ((MergeAppend *) plan)->numCols,
					  ((MergeAppend *) plan)->sortColIdx);
			return true;
		case T_Agg:
			note_keys(compared, ((Agg *) plan)->numCols, ((Agg *) plan)->grpColIdx);
			return ((Agg *) plan)->groupingSets == NIL;
		case T_Limit:
			note_compared(
				(Node *) list_make2(((Limit *) plan)->limitOffset, ((Limit *) plan)->limitCount),
				compared);
			return true;
		case T_NestLoop:
			foreach (cell, ((NestLoop *) plan)->nestParams)
				note_compared((Node *) lfirst_node(NestLoopParam, cell)->paramval, compared);
			return true;
		case T_MergeJoin:
			note_compared((Node *) ((MergeJoin *) plan)->mergeclauses, compared);
			return true;
		case T_ModifyTable:
			note_written_columns(compared, (ModifyTable *) plan);
			return ((ModifyTable *) plan)->operation == CMD_INSERT ||
				   ((ModifyTable *) plan)->operation == CMD_UPDATE;
		case T_Append:
		case T_CteScan:
		case T_Gather:
		case T_Hash:
		case T_HashJoin:
		case T_LockRows:
		case T_Material:
		case T_ProjectSet:
		case T_Result:
		case T_SeqScan:
		case T_SubqueryScan:
			return true;
		default:
			return is_batch_node(plan);
	}
}

/* Marks a node's own expressions, and gives what they compare. */
static Compared
mark_node(Marking *marking, Plan *plan, Bitmapset *compared_columns)
{
	Compared compared = {.marking = marking};
	List *expressions = IsA(plan, ModifyTable) ? NIL : plan_expressions(plan);
	ListCell *cell = NULL;

	if (!note_conditions(&compared, plan))
	{
		compared.outer = bms_make_singleton(ALL_COLUMNS);
		compared.inner = bms_make_singleton(ALL_COLUMNS);
		marking->compared_params = bms_add_members(marking->compared_params, plan->allParam);
	}
	foreach (cell, expressions)
		if (lfirst(cell) != &plan->targetlist)
			note_compared(*(Node **) lfirst(cell), &compared);
	/* Another extension's node may read its own expressions, or send them to another server. */
	if (IsA(plan, ModifyTable) || (IsA(plan, CustomScan) && !is_batch_node(plan)))
		return compared;
	if (IsA(plan, Agg))
	{
		/* One target may compare an aggregate that shares its state with another target's. */
		(void) marked_targets(plan->targetlist, &compared_columns, &compared);
		mark_searches((Node *) list_make2(plan->targetlist, plan->qual), NULL);
	}
	plan->targetlist = marked_targets(plan->targetlist, &compared_columns, &compared);
	if (is_batch_node(plan))
		((CustomScan *) plan)->custom_scan_tlist =
			marked_targets(((CustomScan *) plan)->custom_scan_tlist, &compared.scanned, &compared);
	return compared;
}

static void
mark_plan(Marking *marking, Plan *plan, Bitmapset *compared_columns)
{
	check_stack_depth();

	Compared compared = mark_node(marking, plan, compared_columns);
	List *children = plan_children(plan);
	ListCell *cell = NULL;

	foreach (cell, plan->initPlan)
	{
		const SubPlan *subplan = lfirst(cell);

		marking->subplan_params[subplan->plan_id] = subplan->setParam;
		if (gives_value(subplan))
			marking->projected_subplans =
				bms_add_member(marking->projected_subplans, subplan->plan_id);
	}
	if (IsA(plan, CteScan))
	{
		int id = ((CteScan *) plan)->ctePlanId;

		marking->projected_subplans = bms_add_member(marking->projected_subplans, id);
		marking->subplan_columns[id] = bms_union(marking->subplan_columns[id], compared.scanned);
	}
	foreach (cell, children)
	{
		Plan *child = *(Plan **) lfirst(cell);

		mark_plan(marking, child,
				  IsA(plan, SubqueryScan)	 ? compared.scanned
				  : child == innerPlan(plan) ? compared.inner
											 : compared.outer);
	}
}
/* NOLINTEND(misc-no-recursion) */

static Bitmapset *
compared_columns_of_subplan(const Marking *marking, int id)
{
	bool is_compared = !bms_is_member(id, marking->projected_subplans);
	ListCell *cell = NULL;

	foreach (cell, marking->subplan_params[id])
		is_compared |= bms_is_member(lfirst_int(cell), marking->compared_params);
	return is_compared ? bms_make_singleton(ALL_COLUMNS) : marking->subplan_columns[id];
}

void
mark_gpu_calls(PlannedStmt *statement)
{
	/* A plan depends on every function in it that is not built in. */
	if (statement->invalItems == NIL)
		return;

	int count = list_length(statement->subplans);
	Marking marking = {.statement = statement,
					   .subplan_columns = palloc0(sizeof(Bitmapset *) * (size_t) (count + 1)),
					   .subplan_params = palloc0(sizeof(List *) * (size_t) (count + 1))};

	mark_plan(&marking, statement->planTree, NULL);
	/* A subplan is planned before any that reads it. */
	for (int id = count; id > 0; id--)
		if (list_nth(statement->subplans, id - 1) != NULL)
			mark_plan(&marking, list_nth(statement->subplans, id - 1),
					  compared_columns_of_subplan(&marking, id));
}
