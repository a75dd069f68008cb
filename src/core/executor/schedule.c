/*
 * Planning an expression: which values get a tensor of their own, and when those are freed.
 *
 * An element-wise call is computed inside the pass of the call that reads it. It is stored instead
 * if two passes read it, or if it is smaller than its reader. Either way it would otherwise be
 * computed more than once.
 */
#include "core/executor/schedule.h"

#include "core/executor/view.h"

void
discard_passes(const Host *host, Expression *expression)
{
	for (int node = 0; node < expression->graph.node_count; node++)
	{
		NodePlan *plan = &expression->plans[node];

		if (plan->runner != NULL)
			host->release(plan->runner);
		plan->runner = NULL;
	}
}

static ParameterType
type_of_argument(const GraphNode *call, int index)
{
	return operator_parameter(call->op, index, call->arg_count)->type;
}

static bool
infer_call(Context *cx, const GraphNode *node, const Call *call, Operand *result)
{
	const Operator *op = call->op;
	Tensor *value = &result->tensor;

	result->kind = OPERAND_TENSOR;
	result->is_batched = false;
	for (int i = node->arg_count - 1; i >= 0; i--)
	{
		const Operand *argument = call->args[i];
		ParameterType type = type_of_argument(node, i);

		if (type == PARAMETER_NUMBER && argument->kind == OPERAND_TENSOR)
			return FAIL(cx, STATUS_PARAMETER, "argument \"%s\" of %s must be a number",
						operator_parameter(op, i, node->arg_count)->name, op->name);
		result->is_batched |= argument->is_batched && type != PARAMETER_HEADER;
		if (parameter_takes_tensor(type) && argument->kind != OPERAND_ABSENT)
		{
			value->dtype = argument->tensor.dtype;
			value->shape = argument->tensor.shape;
		}
	}
	if (op->kind == OPERATOR_VIEW)
		TRY(view_infer(cx, call, value));
	else if (op->infer != NULL)
		TRY(op->infer(cx, call, result));
	ASSERT(result->kind != OPERAND_NUMBER || value->shape.rank == 0);
	TRY(shape_check(cx, &value->shape, value->dtype));
	value->count = shape_count(&value->shape);
	return true;
}

bool
infer_nodes(Context *cx, Expression *expression, bool *same_results)
{
	*same_results = true;
	for (int node = 0; node < expression->graph.node_count; node++)
	{
		Operand *result = &expression->operands[node];
		Call *call = &expression->plans[node].call;
		Tensor before = result->tensor;
		OperandKind kind = result->kind;

		if (expression->graph.nodes[node].kind != NODE_CALL)
			continue;
		call->rows = 0;
		TRY(infer_call(cx, &expression->graph.nodes[node], call, result));
		*same_results &= kind == result->kind && before.dtype == result->tensor.dtype &&
						 shape_equal(&before.shape, &result->tensor.shape);
	}
	return true;
}

bool
call_can_batch(const Call *call)
{
	if (call->op->batch == NULL)
		return false;
	if (call->op->can_batch != NULL)
		return call->op->can_batch(call);
	for (int i = 1; i < call->arg_count; i++)
		if (call->args[i]->is_batched)
			return false;
	return true;
}

static OperatorKind
kind_of(const Expression *expression, int node)
{
	return expression->plans[node].call.op->kind;
}

/* Whether the pass rooted at `root` replaces the product's elements one for one. */
static bool
can_overwrite_product(const Expression *expression, int root, int product)
{
	const Operand *result = &expression->operands[root];
	const Operand *value = &expression->operands[product];

	return kind_of(expression, root) == OPERATOR_ELEMENTWISE &&
		   expression->plans[root].placement == PLACED_IN_MEMORY &&
		   expression->plans[root].deferred == NO_NODE && result->tensor.count > 1 &&
		   value->tensor.count == result->tensor.count &&
		   dtype_size(value->tensor.dtype) == dtype_size(result->tensor.dtype) &&
		   value->is_batched == result->is_batched &&
		   (!value->is_batched || call_can_batch(&expression->plans[product].call));
}

/* All of the node's readers have been placed. */
static Placement
choose_placement(const Expression *expression, int node)
{
	const NodePlan *plan = &expression->plans[node];
	OperatorKind kind = kind_of(expression, node);

	/* An operator that checks its arguments as it runs is run even if only its shape is used. */
	if (plan->uses == 0)
		return kind == OPERATOR_REDUCTION || kind == OPERATOR_OTHER ? PLACED_IN_MEMORY
																	: PLACED_NOWHERE;
	if (plan->consumer == NO_NODE)
		return PLACED_IN_MEMORY;
	if (kind == OPERATOR_PRODUCT && can_overwrite_product(expression, plan->consumer, node))
		return PLACED_IN_CONSUMER;
	if (plan->must_store)
		return PLACED_IN_MEMORY;
	if (kind_of(expression, plan->consumer) == OPERATOR_REDUCTION)
		return kind == OPERATOR_ELEMENTWISE ? PLACED_IN_STREAM : PLACED_IN_MEMORY;
	if (kind == OPERATOR_FILL || (kind == OPERATOR_ELEMENTWISE &&
								  expression->plans[plan->consumer].pass_calls < MAX_PASS_CALLS))
		return PLACED_IN_PASS;
	return PLACED_IN_MEMORY;
}

static bool
needs_stored_argument(const Expression *expression, int user, int index, int argument)
{
	const Operand *result = &expression->operands[user];
	const Operand *value = &expression->operands[argument];

	if (kind_of(expression, user) == OPERATOR_REDUCTION)
		return index > 0 || result->is_batched;
	if (kind_of(expression, user) != OPERATOR_ELEMENTWISE)
		return true;
	/* A pass is compiled for the value of a rank-0 operand, so that must be known before it. */
	if (value->tensor.shape.rank == 0)
		return true;
	return kind_of(expression, argument) != OPERATOR_FILL &&
		   (value->tensor.count != result->tensor.count || value->is_batched != result->is_batched);
}

static void
note_use(Expression *expression, int user, int index, int argument)
{
	const NodePlan *reader = &expression->plans[user];
	NodePlan *plan = &expression->plans[argument];
	int consumer = reader->placement == PLACED_IN_PASS ? reader->consumer : user;
	/* A view may point into its argument's memory. */
	int needed_until =
		kind_of(expression, user) == OPERATOR_VIEW ? reader->last_step : reader->step;

	plan->consumer = plan->uses++ == 0 || plan->consumer == consumer ? consumer : NO_NODE;
	plan->last_step = GREATER(plan->last_step, needed_until);
	plan->only_products_read &= kind_of(expression, user) == OPERATOR_PRODUCT;
	if (expression->graph.nodes[argument].kind == NODE_CALL)
		plan->must_store |= needs_stored_argument(expression, user, index, argument);
}

static void
place_call(Expression *expression, int node)
{
	const GraphNode *call = &expression->graph.nodes[node];
	NodePlan *plan = &expression->plans[node];
	bool is_fill = call->op->kind == OPERATOR_FILL;

	plan->placement = choose_placement(expression, node);
	if (plan->placement == PLACED_NOWHERE && !is_fill)
		return;
	if (plan->placement == PLACED_IN_STREAM || plan->placement == PLACED_IN_CONSUMER)
	{
		ASSERT(plan->consumer > node && expression->plans[plan->consumer].deferred == NO_NODE);
		expression->plans[plan->consumer].deferred = node;
	}
	/* A fill's element is worked out, and so checked, in a step of its own. */
	plan->step = is_fill || plan->placement == PLACED_IN_MEMORY
					 ? node
					 : expression->plans[plan->consumer].step;
	plan->last_step = GREATER(plan->last_step, plan->step);
	if (call->op->kind == OPERATOR_ELEMENTWISE)
	{
		NodePlan *pass =
			plan->placement == PLACED_IN_PASS ? &expression->plans[plan->consumer] : plan;

		pass->pass_calls++;
		if (call->op->is_exceptional != NULL)
		{
			plan->next_guarded = pass->first_guarded;
			pass->first_guarded = node;
		}
	}
	for (int i = 0; i < call->arg_count; i++)
		if (type_of_argument(call, i) != PARAMETER_HEADER)
			note_use(expression, node, i, graph_arguments(&expression->graph, node)[i]);
}

/* A pass takes one value of a number parameter for all of its elements, and so for all rows. */
static bool
node_can_batch(const Expression *expression, int node)
{
	const GraphNode *own = &expression->graph.nodes[node];
	const Operand *value = &expression->operands[node];

	if (!value->is_batched)
		return true;
	if (value->tensor.count == 0 || value->tensor.shape.rank == MAX_RANK)
		return false;
	if (own->kind != NODE_CALL || own->op->kind == OPERATOR_VIEW)
		return true;
	for (int i = 0; i < own->arg_count; i++)
		if (expression->plans[node].call.args[i]->is_batched &&
			type_of_argument(own, i) == PARAMETER_NUMBER &&
			(own->op->kind == OPERATOR_ELEMENTWISE || own->op->kind == OPERATOR_FILL))
			return false;
	return own->op->infer != NULL;
}

void
schedule_nodes(const Host *host, Expression *expression)
{
	const Graph *graph = &expression->graph;
	NodePlan *plans = expression->plans;

	discard_passes(host, expression);
	for (int node = 0; node < graph->node_count; node++)
		plans[node] = (NodePlan){.call = plans[node].call,
								 .consumer = NO_NODE,
								 .uses = node == graph->root,
								 .only_products_read = node != graph->root,
								 .step = NO_NODE,
								 .first_guarded = NO_NODE,
								 .deferred = NO_NODE,
								 .first_freed = NO_NODE};
	for (int node = graph->root; node >= 0; node--)
		if (graph->nodes[node].kind == NODE_CALL)
			place_call(expression, node);

	expression->schedule_length = 0;
	expression->can_batch = true;
	expression->row_bytes = 0;
	expression->has_batched_product = false;
	for (int node = 0; node <= graph->root; node++)
	{
		NodePlan *plan = &plans[node];

		expression->can_batch &= node_can_batch(expression, node);
		if (expression->operands[node].is_batched &&
			(plan->step == node || node < graph->input_count))
			expression->row_bytes += tensor_bytes(&expression->operands[node].tensor);
		if (node >= graph->input_count && expression->operands[node].is_batched)
			expression->has_batched_product |=
				operator_has_product(plan->call.op) && call_can_batch(&plan->call);
		if (plan->step == node)
			expression->schedule[expression->schedule_length++] = node;
		if (plan->step == node && node != graph->root)
		{
			plan->next_freed = plans[plan->last_step].first_freed;
			plans[plan->last_step].first_freed = node;
		}
	}

	const Operand *result = &expression->operands[graph->root];

	ASSERT(expression->schedule_length > 0 &&
		   expression->schedule[expression->schedule_length - 1] == graph->root);
	plans[graph->root].call.source = NULL;
	expression->ends_in_number = plans[graph->root].deferred == NO_NODE &&
								 result->kind == OPERAND_NUMBER && !result->is_batched;
}
