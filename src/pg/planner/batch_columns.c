/* Choosing the calls to batch in a node's expressions, and making the columns of a batch node. */
#include "pg/planner/batch_columns.h"

#include "pg/batch/graphs.h"
#include "pg/batch/lookup.h"
#include "pg/catalog.h"
#include "pg/planner/effects.h"
#include "pg/planner/widths.h"
#include "pg/recognise.h"

#include "core/graph/program.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"

/* With fewer calls on short tensors, the node costs as much as it saves. */
#define FEWEST_SHORT_CALLS 3
#define SHORT_VALUE_BYTES 288

/* False if the program is not a literal, or is malformed. */
static bool
read_program(Node *call, Graph *graph)
{
	BEGIN_CALL(cx);
	List *arguments = arguments_of(call);
	const Const *program = linitial(arguments);

	if (!IsA(program, Const) || program->constisnull)
		return false;

	const char *source = TextDatumGetCString(program->constvalue);
	bool is_valid = program_parse(cx, graph, source, strlen(source), list_length(arguments) - 1);

	CHECK(is_valid || cx->error.status != STATUS_INTERRUPTED);
	return is_valid;
}

/* NOLINTBEGIN(misc-no-recursion): the walkers check the stack's depth */
static bool
reads_row(Node *node, void *unused)
{
	return node != NULL && (IsA(node, Var) || expression_tree_walker(node, reads_row, NULL));
}

static bool
is_same_for_all_rows(Node *expression)
{
	return !reads_row(expression, NULL) && !contain_volatile_functions(expression) &&
		   !contain_subplans(expression);
}

static bool
reads_long_value(Node *node, void *argument)
{
	const BatchColumns *columns = argument;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_walker(node, reads_long_value, argument);

	int64 bytes = estimate_value_bytes(columns->statement, columns->plan, (Var *) node);

	return bytes < 0 || bytes > SHORT_VALUE_BYTES;
}

static bool
is_worth_batching(BatchColumns *columns, Node *call)
{
	BatchFunction *function = batch_function_of(function_of(call));
	Graph graph = graph_start(NULL);

	if (function == NULL || is_same_for_all_rows(call) ||
		expression_has_effects(columns->statement, call))
		return false;
	if (function == batch_operator)
		return operator_has_product(operator_of_function(function_of(call)));
	return function != batch_program ||
		   (read_program(call, &graph) &&
			(graph_has_product(&graph) ||
			 (graph.call_count >= FEWEST_SHORT_CALLS && !reads_long_value(call, columns))));
}

static Node *
without_relabeling(Node *node)
{
	while (IsA(node, RelabelType) &&
		   exprType(node) == exprType((Node *) ((RelabelType *) node)->arg))
		node = (Node *) ((RelabelType *) node)->arg;
	return node;
}

/* Counts from 1; 0 if the expression is not in the list. */
static int
position_in(const List *expressions, const Node *expression)
{
	for (int i = 0; i < list_length(expressions); i++)
		if (equal(list_nth(expressions, i), expression))
			return i + 1;
	return 0;
}

static bool collect_walker(Node *node, void *columns);

/* Adds the call, after a column for each argument that needs one. */
static void
add_call(BatchColumns *columns, Node *call)
{
	List *arguments = arguments_of(call);
	ListCell *cell = NULL;

	foreach (cell, arguments)
	{
		Node *argument = without_relabeling(lfirst(cell));

		if (IsA(argument, Var) || is_same_for_all_rows(argument))
			continue;
		collect_walker(argument, columns);
		columns->derived = list_append_unique(columns->derived, argument);
	}
	columns->derived = list_append_unique(columns->derived, call);
	columns->calls =
		list_append_unique_int(columns->calls, position_in(columns->derived, call) - 1);
}

/* Visits only what is evaluated whenever the node is. */
static bool
collect_walker(Node *node, void *columns)
{
	if (node == NULL)
		return false;
	if (is_worth_batching(columns, node))
	{
		add_call(columns, node);
		return false;
	}
	switch (nodeTag(node))
	{
		case T_List:
		case T_TargetEntry:
		case T_FuncExpr:
		case T_OpExpr:
		case T_ScalarArrayOpExpr:
		case T_RelabelType:
		case T_CoerceViaIO:
		case T_CoerceToDomain:
		case T_ArrayExpr:
		case T_RowExpr:
		case T_FieldSelect:
		case T_NullTest:
		case T_MinMaxExpr:
			return expression_tree_walker(node, collect_walker, columns);
		case T_SubscriptingRef:
			return collect_walker((Node *) ((SubscriptingRef *) node)->refexpr, columns);
		case T_ArrayCoerceExpr:
			return collect_walker((Node *) ((ArrayCoerceExpr *) node)->arg, columns);
		case T_BoolExpr:
			return collect_walker(linitial(((BoolExpr *) node)->args), columns);
		case T_CoalesceExpr:
			return collect_walker(linitial(((CoalesceExpr *) node)->args), columns);
		case T_CaseExpr:
			return collect_walker(
				(Node *) (((CaseExpr *) node)->arg != NULL
							  ? ((CaseExpr *) node)->arg
							  : linitial_node(CaseWhen, ((CaseExpr *) node)->args)->expr),
				columns);
		default:
			return false;
	}
}

bool
collect_batch_calls(BatchColumns *columns, Node *expression)
{
	collect_walker(expression, columns);
	return columns->calls != NIL;
}

static bool
copied_walker(Node *node, void *argument)
{
	BatchColumns *columns = argument;

	if (node != NULL && IsA(node, Var))
		columns->copied = list_append_unique(columns->copied, node);
	return expression_tree_walker(node, copied_walker, columns);
}

void
collect_copied_columns(BatchColumns *columns, Node *expression)
{
	copied_walker(expression, columns);
}

static Node *
substitute(Node *node, void *argument)
{
	const BatchColumns *columns = argument;

	if (node == NULL)
		return NULL;

	int column = position_in(IsA(node, Var) ? columns->copied : columns->derived, node);

	ASSERT(column > 0 || !IsA(node, Var));
	if (column == 0)
		return expression_tree_mutator(node, substitute, argument);
	if (!IsA(node, Var))
		column += list_length(columns->copied);
	return (Node *) makeVar(INDEX_VAR, (AttrNumber) column, exprType(node), exprTypmod(node),
							exprCollation(node), 0);
}
/* NOLINTEND(misc-no-recursion) */

Node *
over_scan_tuple(const BatchColumns *columns, Node *expression)
{
	return substitute(expression, (void *) columns);
}

/* A derived column reads those before it. Each argument of a call is a bare Var, or is shared. */
static Node *
derived_column(const BatchColumns *columns, int index)
{
	BatchColumns earlier = {.copied = columns->copied,
							.derived = list_truncate(list_copy(columns->derived), index)};
	Node *column = over_scan_tuple(&earlier, list_nth(columns->derived, index));
	List *arguments = list_member_int(columns->calls, index) ? arguments_of(column) : NIL;
	ListCell *cell = NULL;

	foreach (cell, arguments)
		if (IsA(without_relabeling(lfirst(cell)), Var))
			lfirst(cell) = without_relabeling(lfirst(cell));
	return column;
}

List *
scan_tuple_columns(const BatchColumns *columns, List *sources)
{
	List *expressions = list_copy(sources);
	List *entries = NIL;
	ListCell *cell = NULL;

	for (int i = 0; i < list_length(columns->derived); i++)
		expressions = lappend(expressions, derived_column(columns, i));
	foreach (cell, expressions)
		entries =
			lappend(entries, makeTargetEntry(lfirst(cell), (AttrNumber) (list_length(entries) + 1),
											 NULL, false));
	return entries;
}
