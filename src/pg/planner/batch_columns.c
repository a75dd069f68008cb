/* Choosing the calls to batch in a node's expressions, and making the columns of a batch node. */
#include "pg/planner/batch_columns.h"

#include "pg/batch/features.h"
#include "pg/batch/graphs.h"
#include "pg/batch/lookup.h"
#include "pg/catalog.h"
#include "pg/planner/read_ahead.h"
#include "pg/recognise.h"

#include "core/graph/program.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"

/* With fewer calls on short tensors, the node costs as much as it saves. */
#define FEWEST_SHORT_CALLS 3

typedef struct Substitution
{
	const BatchColumns *columns;
	bool use_calls;
} Substitution;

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

static bool
can_batch(Node *call, BatchFunction *function)
{
	Graph graph = graph_start(NULL);

	return function != NULL && !is_same_for_all_rows(call) &&
		   (function != batch_features || is_feature_call(call)) &&
		   (function != batch_program || read_program(call, &graph));
}

/* NOLINTBEGIN(misc-no-recursion): the walkers check the stack's depth */
static bool
reads_long_value(Node *node, void *argument)
{
	const BatchColumns *columns = argument;

	if (node != NULL && IsA(node, Var))
		return !columns->is_short((Var *) node, columns->argument);
	return expression_tree_walker(node, reads_long_value, argument);
}

static bool
is_worth_batching(BatchColumns *columns, Node *call, BatchFunction *function)
{
	Graph graph = graph_start(NULL);

	if (function == batch_operator)
		return operator_of_function(function_of(call))->kind == OPERATOR_PRODUCT;
	if (function != batch_program)
		return function != batch_features;
	return read_program(call, &graph) &&
		   (graph_has_product(&graph) ||
			(graph.call_count >= FEWEST_SHORT_CALLS && !reads_long_value(call, columns)));
}

static Node *
without_relabeling(Node *node)
{
	while (IsA(node, RelabelType) &&
		   exprType(node) == exprType((Node *) ((RelabelType *) node)->arg))
		node = (Node *) ((RelabelType *) node)->arg;
	return node;
}

/* Adds the call and what it needs, or returns false having added only some. */
static bool
add_call(BatchColumns *columns, Node *call)
{
	List *arguments = arguments_of(call);
	ListCell *cell = NULL;

	foreach (cell, arguments)
	{
		Node *argument = without_relabeling(lfirst(cell));
		BatchFunction *function = batch_function_of(function_of(argument));

		if (IsA(argument, Var) || is_same_for_all_rows(argument))
			continue;

		Risk risk = expression_risk(argument);

		/*
		 * A graph that would give up on long rows is better computed row by row. Features gain
		 * nothing from a batch, but in one they need no subtransaction.
		 */
		if (can_batch(argument, function) && (risk == RISK_UNKNOWN || function == batch_features ||
											  is_worth_batching(columns, argument, function)))
		{
			TRY(add_call(columns, argument));
			continue;
		}
		TRY(risk != RISK_UNKNOWN);
		columns->may_fail |= risk == RISK_ERROR;
		columns->computed = list_append_unique(columns->computed, argument);
	}
	columns->calls = list_append_unique(columns->calls, call);
	return true;
}

/* Whether all of the node's arguments are evaluated whenever the node is. */
static bool
evaluates_all_arguments(const Node *node)
{
	return IsA(node, List) || IsA(node, TargetEntry) || IsA(node, FuncExpr) || IsA(node, OpExpr) ||
		   IsA(node, RelabelType) || IsA(node, CoerceViaIO) || IsA(node, CoerceToDomain) ||
		   IsA(node, ArrayExpr) || IsA(node, RowExpr) || IsA(node, SubscriptingRef) ||
		   IsA(node, FieldSelect) || IsA(node, NullTest) || IsA(node, ScalarArrayOpExpr) ||
		   IsA(node, MinMaxExpr) || IsA(node, ArrayCoerceExpr);
}

static bool
collect_walker(Node *node, void *argument)
{
	BatchColumns *columns = argument;

	if (node == NULL || !evaluates_all_arguments(node))
		return false;

	BatchFunction *function = batch_function_of(function_of(node));

	if (can_batch(node, function) && is_worth_batching(columns, node, function))
	{
		BatchColumns trial = *columns;

		trial.computed = list_copy(columns->computed);
		trial.calls = list_copy(columns->calls);
		if (add_call(&trial, node))
		{
			*columns = trial;
			return false;
		}
	}
	return expression_tree_walker(node, collect_walker, columns);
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

/* Counts from 1; 0 if the expression is not in the list. */
static int
position_in(const List *expressions, const Node *expression)
{
	for (int i = 0; i < list_length(expressions); i++)
		if (equal(list_nth(expressions, i), expression))
			return i + 1;
	return 0;
}

static int
column_of(const Substitution *substitution, const Node *node)
{
	const BatchColumns *columns = substitution->columns;

	if (IsA(node, Var))
		return position_in(columns->copied, node);
	if (!substitution->use_calls)
		return 0;

	int position = position_in(list_concat_copy(columns->computed, columns->calls), node);

	return position > 0 ? list_length(columns->copied) + position : 0;
}

static Node *
substitute(Node *node, void *substitution)
{
	int column = node != NULL ? column_of(substitution, node) : 0;

	if (column > 0)
		return (Node *) makeVar(INDEX_VAR, (AttrNumber) column, exprType(node), exprTypmod(node),
								exprCollation(node), 0);
	return expression_tree_mutator(node, substitute, substitution);
}
/* NOLINTEND(misc-no-recursion) */

Node *
over_scan_tuple(const BatchColumns *columns, Node *expression, bool use_calls)
{
	return substitute(expression, &(Substitution){columns, use_calls});
}

/* Each argument becomes a bare Var, unless all rows share it. */
static Node *
call_over_scan_tuple(const BatchColumns *columns, Node *call)
{
	Node *copy = over_scan_tuple(columns, call, false);
	List *arguments = arguments_of(copy);
	ListCell *cell = NULL;

	foreach (cell, arguments_of(call))
		if (!is_same_for_all_rows(lfirst(cell)))
			lfirst(list_nth_cell(arguments, foreach_current_index(cell))) =
				over_scan_tuple(columns, without_relabeling(lfirst(cell)), true);
	return copy;
}

List *
scan_tuple_columns(const BatchColumns *columns, List *sources)
{
	List *expressions = list_concat_copy(
		sources, (List *) over_scan_tuple(columns, (Node *) columns->computed, false));
	List *entries = NIL;
	ListCell *cell = NULL;

	foreach (cell, columns->calls)
		expressions = lappend(expressions, call_over_scan_tuple(columns, lfirst(cell)));
	foreach (cell, expressions)
		entries =
			lappend(entries, makeTargetEntry(lfirst(cell), (AttrNumber) (list_length(entries) + 1),
											 NULL, false));
	return entries;
}
