/* Making an Expression from a graph, and seeing that its plan fits its inputs. */
#include "core/executor/expression.h"

#include "core/executor/evaluate.h"
#include "core/executor/schedule.h"
#include "core/executor/view.h"

static size_t
argument_slots(const GraphNode *call)
{
	return (size_t) GREATER(call->arg_count, call->op->parameter_count);
}

static size_t
state_bytes(const Operator *op)
{
	return op->kind == OPERATOR_VIEW ? sizeof(View) : (op->state_size + 7) / 8 * 8;
}

static void
set_attribute(Operand *operand, const Attribute *attribute)
{
	if (attribute->is_absent)
		operand->kind = OPERAND_ABSENT;
	else if (attribute->type == PARAMETER_LIST)
		operand_set_list(operand, &attribute->list);
	else
		operand_set_option(operand, attribute->value);
}

/* Takes the call's argument list and its state from `*room`. */
static void
set_call(Expression *expression, int node, char **room)
{
	static const Operand absent = {.kind = OPERAND_ABSENT};
	const Graph *graph = &expression->graph;
	const GraphNode *call = &graph->nodes[node];
	const Operand **args = (const Operand **) *room;
	size_t slots = argument_slots(call);

	for (size_t i = 0; i < slots; i++)
		args[i] = &absent;
	for (int i = 0; i < call->arg_count; i++)
	{
		const GraphNode *argument = &graph->nodes[graph_arguments(graph, node)[i]];

		args[i] = &expression->operands[graph_arguments(graph, node)[i]];
		expression->passes_use_options |= call->op->kind == OPERATOR_ELEMENTWISE &&
										  argument->kind == NODE_INPUT &&
										  parameter_is_option(argument->input.type);
	}
	expression->has_view |= call->op->kind == OPERATOR_VIEW;
	expression->plans[node].call =
		(Call){.op = call->op, .args = args, .arg_count = (int) slots, .state = args + slots};
	if (call->op->keeps_memory)
		*(KeptMemory *) (args + slots) = (KeptMemory){expression->pool, NULL};
	*room += slots * sizeof(Operand *) + state_bytes(call->op);
}

/* One allocation holds an Expression and its arrays. It takes over `graph`. */
static bool
allocate_expression(Context *cx, void *pool, const Graph *graph, Expression **expression)
{
	size_t nodes = (size_t) graph->node_count;
	size_t bytes = sizeof(Expression) + nodes * (sizeof(Operand) + sizeof(NodePlan) + sizeof(int)) +
				   (size_t) graph->input_count * sizeof(Signature);

	for (const GraphNode *node = graph->nodes; node < graph->nodes + nodes; node++)
		if (node->kind == NODE_CALL)
			bytes += argument_slots(node) * sizeof(Operand *) + state_bytes(node->op);

	Expression *made = context_allocate_in(cx, pool, bytes);

	TRY(made != NULL);
	memset(made, 0, bytes);
	made->graph = *graph;
	made->varying_inputs = graph->input_count;
	made->pool = pool;
	made->operands = (Operand *) (made + 1);
	made->plans = (NodePlan *) (made->operands + nodes);
	made->signatures = (Signature *) (made->plans + nodes);

	char *room = (char *) (made->signatures + graph->input_count);

	for (int node = 0; node < graph->node_count; node++)
		if (graph->nodes[node].kind == NODE_ATTRIBUTE)
			set_attribute(&made->operands[node], &graph->nodes[node].attribute);
		else if (graph->nodes[node].kind == NODE_CALL)
			set_call(made, node, &room);
	made->schedule = (int *) room;
	ASSERT((char *) (made->schedule + nodes) == (char *) made + bytes);
	*expression = made;
	return true;
}

bool
expression_create(Context *cx, void *pool, const Graph *graph, Expression **expression)
{
	Graph expanded = graph_start(pool);

	if (graph_expand(cx, graph, &expanded) && allocate_expression(cx, pool, &expanded, expression))
		return true;
	graph_release(cx->host, &expanded);
	return false;
}

void
expression_destroy(const Host *host, Expression *expression)
{
	for (int node = 0; node < expression->graph.node_count; node++)
	{
		const Call *call = &expression->plans[node].call;
		const KeptMemory *kept = call->state;

		if (call->op != NULL && call->op->keeps_memory && kept->block != NULL)
			host->release(kept->block);
	}
	discard_passes(host, expression);
	graph_release(host, &expression->graph);
	host->release(expression);
}

static inline bool
fits_signature(const Operand *input, const Signature *planned)
{
	if (input->kind != planned->kind || !shape_equal(&input->tensor.shape, &planned->shape))
		return false;
	if (input->kind == OPERAND_OPTION)
		return input->element.as_i64 == planned->option;
	return input->tensor.dtype == planned->dtype && (input->cached != NULL) == planned->is_cached &&
		   input->is_batched == planned->is_batched;
}

static bool
is_settled(const Operand *input)
{
	return input->is_constant && input->kind != OPERAND_ABSENT;
}

static __attribute__((noinline)) bool
plan_again(Context *cx, Expression *expression)
{
	/* An option such as a slice's start may change on every row without changing a pass. */
	bool keeps_schedule = expression->kernels == cx->host->kernels;
	bool same_results = false;

	for (int i = 0; i < expression->graph.input_count; i++)
	{
		const Operand *input = &expression->operands[i];

		keeps_schedule &= fits_signature(input, &expression->signatures[i]) ||
						  (parameter_is_option(expression->graph.nodes[i].input.type) &&
						   !expression->passes_use_options);
		expression->signatures[i] =
			(Signature){input->kind,	   input->tensor.dtype,	  input->cached != NULL,
						input->is_batched, input->element.as_i64, input->tensor.shape};
	}
	expression->kernels = NULL;
	TRY(infer_nodes(cx, expression, &same_results));
	if (!keeps_schedule || !same_results)
		schedule_nodes(cx->host, expression);
	expression->kernels = cx->host->kernels;
	while (expression->varying_inputs > 0 &&
		   is_settled(&expression->operands[expression->varying_inputs - 1]))
		expression->varying_inputs--;
	return true;
}

static inline bool
ensure_plan(Context *cx, Expression *expression)
{
	bool fits = expression->kernels == cx->host->kernels;

	for (int i = 0; fits && i < expression->varying_inputs; i++)
		fits = expression->operands[i].is_constant ||
			   fits_signature(&expression->operands[i], &expression->signatures[i]);
	return fits || plan_again(cx, expression);
}

bool
expression_plan(Context *cx, Expression *expression)
{
	return ensure_plan(cx, expression);
}

bool
expression_run(Context *cx, Expression *expression)
{
	int root = expression->graph.root;

	TRY(ensure_plan(cx, expression));
	/* On a row of a few hundred elements, going by the schedule would add a twentieth. */
	return expression->ends_in_number && expression->schedule_length == 1
			   ? evaluate_number(cx, &expression->plans[root].call, &expression->operands[root])
			   : evaluate_schedule(cx, expression);
}

bool
expression_run_all(Context *cx, Expression *expression, Tensor *results)
{
	const Call *call = &expression->plans[expression->graph.root].call;

	ASSERT(expression->graph.call_count == 1 && call->op->result_count > 1);
	return ensure_plan(cx, expression) && call->op->run_all(cx, call, results);
}

bool
expression_evaluate_batch(Context *cx, Expression *expression, size_t rows, Tensor *result)
{
	const Operand *root = expression_result(expression);

	TRY(ensure_plan(cx, expression));
	if (!expression->can_batch || rows * expression->row_bytes > MAX_DATA_BYTES)
		return fail_batch(cx);
	if (rows != expression->rows)
		discard_passes(cx->host, expression);
	expression->rows = rows;
	for (int node = 0; node < expression->graph.node_count; node++)
		expression->plans[node].call.rows = expression->operands[node].is_batched ? rows : 0;
	TRY(evaluate_schedule(cx, expression));
	*result = root->tensor;
	if (root->is_batched)
	{
		*result = tensor_of_rows(&root->tensor, rows);
		result->stored = expression->plans[expression->graph.root].block;
	}
	return true;
}
