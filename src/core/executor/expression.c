/* Evaluating an expression by its plan. */
#include "core/executor/expression.h"

#include "core/base/walk.h"
#include "core/executor/compile.h"
#include "core/executor/layer.h"
#include "core/executor/offload.h"
#include "core/executor/product.h"
#include "core/executor/schedule.h"

bool
expression_create(Context *cx, void *pool, const Program *program, Expression **expression)
{
	size_t nodes = (size_t) program->node_count;
	size_t bytes = sizeof(Expression) + nodes * (sizeof(Operand) + sizeof(Stage));
	Expression *made = context_allocate_in(cx, pool, bytes);

	TRY(made != NULL);
	memset(made, 0, bytes);
	made->program = *program;
	made->pool = pool;
	made->operands = (Operand *) (made + 1);
	made->stages = (Stage *) (made->operands + nodes);
	*expression = made;
	return true;
}

void
expression_destroy(const Host *host, Expression *expression)
{
	schedule_discard(host, expression);
	host->release(expression);
}

static inline bool
ensure_plan(Context *cx, Expression *expression)
{
	bool same = expression->kernels == cx->host->kernels;

	for (int i = 0; same && i < expression->program.input_count; i++)
	{
		const Operand *input = &expression->operands[i];
		const Signature *planned = &expression->stages[i].signature;

		same = input->kind == planned->kind && input->tensor.dtype == planned->dtype &&
			   (input->memo != NULL) == planned->repeats &&
			   shape_equal(&input->tensor.shape, &planned->shape);
	}
	return same || schedule_expression(cx, expression);
}

/* Whether a comparison that `root` computes has a weak operand that crossed its dtype's range. */
static bool
update_comparisons(const Kernels *kernels, Expression *expression, int root)
{
	bool changed = false;
	bool inside[MAX_NODES] = {false};

	inside[root] = true;
	for (int node = root; node >= expression->program.input_count; node--)
	{
		const ProgramNode *call = &expression->program.nodes[node];
		Stage *stage = &expression->stages[node];

		if (!inside[node] || stage->uses == 0)
			continue;
		for (int i = 0; i < MAX_ARITY && call->form != NODE_DTYPE; i++)
			if (call->args[i] != NO_NODE && !expression->stages[call->args[i]].built)
				inside[call->args[i]] = true;

		const Operand *weak = weakly_compared(expression, node);
		Element converted;
		bool widened = weak != NULL && kernels_cast(kernels, &converted, stage->promoted,
													weak->tensor.data, weak->tensor.dtype, 1) != 0;

		changed |= widened != stage->widened;
		stage->widened = widened;
	}
	return changed;
}

static __attribute__((noinline)) bool
recompile(Context *cx, Expression *expression, int node)
{
	Stage *stage = &expression->stages[node];

	/* Another pass may share the comparison that changed. */
	if (update_comparisons(cx->host->kernels, expression, node))
		for (int other = 0; other < expression->program.node_count; other++)
		{
			Runner **runner = &expression->stages[other].runner;

			if (*runner != NULL && (*runner)->speculates)
			{
				cx->host->release(*runner);
				*runner = NULL;
			}
		}
	return stage->runner != NULL || compile_pass(cx, expression, node, &stage->runner);
}

static inline bool
prepare_pass(Context *cx, Expression *expression, int node)
{
	Stage *stage = &expression->stages[node];

	if (stage->runner == NULL || stage->runner->speculates)
		TRY(recompile(cx, expression, node));
	return runner_bind(cx, stage->runner);
}

static bool
evaluate_fill_value(Context *cx, Expression *expression, int node)
{
	int form = expression->program.nodes[node].form;
	Operand *fill = &expression->operands[node];
	Number value = form == FORM_zeros_like || form == FORM_ones_like
					   ? number_from_i64(form == FORM_ones_like)
					   : argument(expression, node, 1)->number;

	return number_to_fill(cx, &value, fill->tensor.dtype, form == FORM_full_like, &fill->element);
}

/* A node as a walk over the nearest node below it that has data. */
static View
view_of(const Expression *expression, int node, bool even_if_built)
{
	const Stage *transposes[MAX_CALLS];
	int count = 0;

	while (expression->program.nodes[node].form == FORM_transpose &&
		   (!expression->stages[node].built || (even_if_built && count == 0)))
	{
		transposes[count++] = &expression->stages[node];
		node = expression->program.nodes[node].args[0];
	}

	View view = {&expression->operands[node],
				 walk_of_shape(&expression->operands[node].tensor.shape)};

	while (count > 0)
		view.walk = walk_permuted(&view.walk, &transposes[--count]->axes);
	return view;
}

static __attribute__((noinline)) bool
evaluate_any_product(Context *cx, const Expression *expression, int node, Runner *epilogue)
{
	const ProgramNode *call = &expression->program.nodes[node];
	View a = view_of(expression, call->args[0], false);
	View b = view_of(expression, call->args[1], false);

	if (call->form == FORM_outer_product)
	{
		a.walk = (Walk){2, {(i32) a.operand->tensor.count, 1}, {1, 1}};
		b.walk = (Walk){2, {1, (i32) b.operand->tensor.count}, {1, 1}};
	}
	if (operand_option(argument(expression, node, 2), false) != 0)
		view_transpose(&a);
	if (operand_option(argument(expression, node, 3), call->form == FORM_linear) != 0)
		view_transpose(&b);
	return product_run(cx, &a, &b, &expression->operands[node].tensor, epilogue);
}

/* linear(vector, weights) and matmul(weights, vector) have a shorter way. */
static bool
evaluate_product(Context *cx, Expression *expression, int node, Runner *epilogue)
{
	const ProgramNode *nodes = expression->program.nodes;
	const ProgramNode *call = &nodes[node];
	int side = call->form == FORM_linear ? 1 : 0;
	const Operand *weights = argument(expression, node, side);
	const Tensor *vector = &argument(expression, node, 1 - side)->tensor;
	const Tensor *result = &expression->operands[node].tensor;

	if ((call->form != FORM_linear && call->form != FORM_matmul) || cx->host->gpu != NULL ||
		nodes[call->args[0]].form == FORM_transpose ||
		nodes[call->args[1]].form == FORM_transpose ||
		!is_layer(&weights->tensor, vector, result->dtype))
		return evaluate_any_product(cx, expression, node, epilogue);
	return layer_multiply(cx, weights, vector, expression->pool,
						  &expression->stages[node].rows_ahead, result->data) &&
		   (epilogue == NULL || runner_run(cx, epilogue, 0, result->count, result->data));
}

static bool
evaluate_transpose(Context *cx, Expression *expression, int node)
{
	View view = view_of(expression, node, true);

	return tensor_gather(cx, view.operand->tensor.dtype, &view.walk, view.operand->tensor.data,
						 &expression->operands[node].tensor);
}

/*
 * A pass has read all of a block before it writes there, so the root's can overwrite an input that
 * is like its result. Not on a GPU: if that fails half way, the CPU starts again.
 */
static inline bool
take_over_input(const Context *cx, const Expression *expression, Tensor *result)
{
	for (int i = 0; i < expression->program.input_count; i++)
	{
		const Tensor *input = &expression->operands[i].tensor;

		if (expression->operands[i].expendable && cx->host->gpu == NULL &&
			input->dtype == result->dtype && shape_equal(&input->shape, &result->shape))
		{
			result->stored = input->stored;
			result->data = input->data;
			return true;
		}
	}
	return false;
}

static inline bool
evaluate_node(Context *cx, Expression *expression, int node)
{
	int form = expression->program.nodes[node].form;
	bool is_root = node == expression->program.root;
	int product = is_root ? expression->product_in_place : NO_NODE;
	Tensor *value = &expression->operands[node].tensor;
	Stage *stage = &expression->stages[node];

	if (form_is_fill(form))
		TRY(evaluate_fill_value(cx, expression, node));
	if (!stage->built)
		return true;
	if (form == FORM_transpose)
		return evaluate_transpose(cx, expression, node);
	if (form_is_product(form))
		return tensor_allocate(cx, value) && evaluate_product(cx, expression, node, NULL);
	TRY((is_root && product == NO_NODE && take_over_input(cx, expression, value)) ||
		tensor_allocate(cx, value));
	if (product != NO_NODE)
		expression->operands[product].tensor.data = value->data;
	TRY(prepare_pass(cx, expression, node));
	return product != NO_NODE ? evaluate_product(cx, expression, product, stage->runner)
							  : run_pass(cx, stage->runner, value->data);
}

static inline bool
evaluate_below_root(Context *cx, Expression *expression)
{
	TRY(ensure_plan(cx, expression));
	for (int i = 0; i < expression->schedule_length; i++)
		TRY(evaluate_node(cx, expression, expression->schedule[i]));
	return true;
}

bool
expression_evaluate(Context *cx, Expression *expression, Tensor *result)
{
	int root = expression->program.root;

	TRY(evaluate_below_root(cx, expression) && evaluate_node(cx, expression, root));
	*result = expression->operands[root].tensor;
	return true;
}

bool
expression_open(Context *cx, Expression *expression, Stream *stream)
{
	int root = expression->program.root;
	int form = expression->program.nodes[root].form;

	TRY(evaluate_below_root(cx, expression));

	bool streams = expression->product_in_place == NO_NODE && form != FORM_transpose &&
				   !form_is_product(form) && !form_is_fill(form);

	TRY(streams ? prepare_pass(cx, expression, root) : evaluate_node(cx, expression, root));
	stream->tensor = expression->operands[root].tensor;
	stream->runner = streams ? expression->stages[root].runner : NULL;
	return true;
}
