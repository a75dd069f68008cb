/* Replacing the trees of our calls in a finished plan with calls of tensor_fused(). */
#include "pg/planner/fuse.h"

#include "pg/catalog.h"
#include "pg/index/node.h"
#include "pg/planner/operator_call.h"
#include "pg/planner/plan_tree.h"
#include "pg/recognise.h"

#include "core/graph/program.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

/* The program is an argument of tensor_fused() too. */
#define MAX_INPUTS (Min(FUNC_MAX_ARGS, MAX_ARGUMENTS) - 1)
/* This leaves room for the operators that expand into several. */
#define MAX_FUSED_NODES (MAX_NODES / 4)

/* One tree of calls, on its way to becoming a graph. */
typedef struct Fusion
{
	Context *cx;
	Graph graph;
	/* For each input: its expression, its node, and the type of the first parameter to take it. */
	List *inputs;
	int input_nodes[MAX_INPUTS];
	ParameterType input_types[MAX_INPUTS];
	/* The arguments that are yet to be visited. Each may need an input. */
	int pending;
	int depth;
} Fusion;

static bool
is_dependency_on(const PlanInvalItem *item, uint32 function_hash)
{
	return item->cacheId == PROCOID && item->hashValue == function_hash;
}

bool
has_function_dependency(const PlannedStmt *statement, Oid function)
{
	uint32 hash = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(function));
	ListCell *cell = NULL;

	foreach (cell, statement->invalItems)
		if (is_dependency_on(lfirst(cell), hash))
			return true;
	return false;
}

void
add_function_dependency(PlannedStmt *statement, Oid function)
{
	if (has_function_dependency(statement, function))
		return;

	PlanInvalItem *item = makeNode(PlanInvalItem);

	item->cacheId = PROCOID;
	item->hashValue = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(function));
	statement->invalItems = lappend(statement->invalItems, item);
}

/* Equal arguments share an input, so that it is fetched once, unless they might differ when run. */
static int
add_input(Fusion *fusion, Node *argument, ParameterType type)
{
	Context *cx = fusion->cx;
	int count = list_length(fusion->inputs);

	for (int i = 0; i < count; i++)
		if (parameters_can_share(fusion->input_types[i], type) &&
			equal(list_nth(fusion->inputs, i), argument) && !contain_volatile_functions(argument) &&
			!contain_subplans(argument))
			return fusion->input_nodes[i];
	fusion->inputs = lappend(fusion->inputs, argument);
	fusion->input_types[count] = type;
	CHECK(graph_add_input(cx, &fusion->graph, &fusion->input_nodes[count]));
	return fusion->input_nodes[count];
}

/* What does not fit becomes an input, and is fused by itself. */
static bool
has_room_for(const Fusion *fusion, const OperatorCall *call)
{
	int promised = fusion->pending + list_length(call->arguments);

	return fusion->graph.input_count + promised <= MAX_INPUTS && fusion->depth < MAX_CALL_DEPTH &&
		   fusion->graph.node_count + promised + fusion->depth < MAX_FUSED_NODES;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by check_stack_depth() */
static int add_call(Fusion *fusion, const OperatorCall *call);

static int
add_argument(Fusion *fusion, Node *argument, const Parameter *parameter)
{
	Context *cx = fusion->cx;
	OperatorCall inner;
	Attribute attribute;
	int node = NO_NODE;

	if (recognise_attribute(argument, parameter, &attribute))
	{
		CHECK(graph_add_attribute(cx, &fusion->graph, &attribute, &node));
		return node;
	}
	/* As a feature, a NULL number is NaN. A call in a graph cannot give that. */
	if ((parameter->type != PARAMETER_FEATURE || is_tensor_type(exprType(argument))) &&
		recognise_operator_call(strip_neutral_casts(argument), &inner) &&
		parameter_takes_call(parameter, inner.op) && has_room_for(fusion, &inner))
		return add_call(fusion, &inner);
	return add_input(fusion, argument, parameter->type);
}

static int
add_call(Fusion *fusion, const OperatorCall *call)
{
	Context *cx = fusion->cx;
	int count = list_length(call->arguments);
	int args[MAX_INPUTS];
	int node = NO_NODE;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	fusion->depth++;
	fusion->pending += count;
	for (int i = 0; i < count; i++)
	{
		fusion->pending--;
		args[i] = add_argument(fusion, list_nth(call->arguments, i),
							   operator_parameter(call->op, i, count));
	}
	fusion->depth--;
	CHECK(graph_add_call(cx, &fusion->graph, call->op, args, count, &node));
	return node;
}

static void
append_piece(void *text, const char *piece)
{
	appendStringInfoString(text, piece);
}

static Const *
program_literal(const Graph *graph)
{
	StringInfoData program;

	initStringInfo(&program);
	program_print(graph, append_piece, &program);
	return makeConst(TEXTOID, -1, InvalidOid, -1, CStringGetTextDatum(program.data), false, false);
}

/* tensor_fused() checks the privilege on every overload, so the plan depends on them all. */
static void
add_graph_dependencies(PlannedStmt *statement, const Graph *graph)
{
	ListCell *cell = NULL;

	for (int node = 0; node < graph->node_count; node++)
	{
		List *overloads =
			graph->nodes[node].kind == NODE_CALL ? overloads_of(graph->nodes[node].op) : NIL;

		foreach (cell, overloads)
			add_function_dependency(statement, lfirst_oid(cell));
	}
}

static Node *fuse_mutator(Node *node, void *statement);

/* NULL if there is nothing to gain. */
static __attribute__((noinline)) Node *
fuse_call(Node *root, const OperatorCall *call, PlannedStmt *statement)
{
	BEGIN_CALL(cx);
	Fusion fusion = {.cx = cx, .graph = graph_start(NULL)};
	Oid fused = public_fused_function();

	if (!OidIsValid(fused) || !has_room_for(&fusion, call))
		return NULL;
	add_call(&fusion, call);
	if (fusion.graph.call_count < 2 && !call->saves_copy)
		return NULL;

	/* tensor_fused() returns a number as a tensor of rank 0. */
	Oid type = exprType(root);
	Oid tensor_type = get_func_rettype(fused);
	Oid cast = type != tensor_type ? public_cast_to_number(type) : InvalidOid;

	if (type != tensor_type && !OidIsValid(cast))
		return NULL;
	add_function_dependency(statement, fused);
	add_graph_dependencies(statement, &fusion.graph);

	List *inputs = (List *) fuse_mutator((Node *) fusion.inputs, statement);
	Expr *result =
		(Expr *) makeFuncExpr(fused, tensor_type, lcons(program_literal(&fusion.graph), inputs),
							  InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);

	if (OidIsValid(cast))
	{
		add_function_dependency(statement, cast);
		return (Node *) makeFuncExpr(cast, type, list_make1(result), InvalidOid, InvalidOid,
									 COERCE_EXPLICIT_CAST);
	}
	/* Result columns take their type modifiers from the plan. */
	if (exprTypmod(root) >= 0)
		return (Node *) makeRelabelType(result, type, exprTypmod(root), InvalidOid,
										COERCE_IMPLICIT_CAST);
	return (Node *) result;
}

static Node *
fuse_mutator(Node *node, void *statement)
{
	OperatorCall call;

	if (node == NULL)
		return NULL;

	Node *fused = recognise_operator_call(node, &call) ? fuse_call(node, &call, statement) : NULL;

	return fused != NULL ? fused : expression_tree_mutator(node, fuse_mutator, statement);
}

static bool
calls_operator(Node *node, void *unused)
{
	return node != NULL && (operator_of_function(function_of(node)) != NULL ||
							expression_tree_walker(node, calls_operator, NULL));
}

static void
fuse_plan(Plan *plan, PlannedStmt *statement)
{
	if (plan == NULL)
		return;
	check_stack_depth();

	/* Another extension's node may read its own expressions, or send them to another server. */
	bool is_foreign =
		IsA(plan, CustomScan) && ((CustomScan *) plan)->methods != &search_scan_methods;
	List *expressions = is_foreign ? NIL : plan_expressions(plan);
	List *children = plan_children(plan);
	ListCell *cell = NULL;

	foreach (cell, expressions)
	{
		Node **expression = lfirst(cell);

		if (calls_operator(*expression, NULL))
			*expression = fuse_mutator(*expression, statement);
	}
	foreach (cell, children)
		fuse_plan(*(Plan **) lfirst(cell), statement);
}
/* NOLINTEND(misc-no-recursion) */

void
fuse_statement(PlannedStmt *statement)
{
	ListCell *cell = NULL;

	/* A plan depends on every function in it that is not built in. */
	if (statement->invalItems == NIL)
		return;
	fuse_plan(statement->planTree, statement);
	foreach (cell, statement->subplans)
		fuse_plan(lfirst(cell), statement);
}
