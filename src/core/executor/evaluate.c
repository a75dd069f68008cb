/* Evaluating an expression by its plan. */
#include "core/executor/evaluate.h"

#include "core/executor/compile.h"
#include "core/executor/schedule.h"
#include "core/executor/view.h"
#include "core/offload/gpu.h"
#include "core/offload/offload.h"

/* The node's whole value: in a batch, that of all the rows. */
static inline Tensor
whole_value(const Expression *expression, int node)
{
	const Operand *value = &expression->operands[node];

	return value->is_batched ? tensor_of_rows(&value->tensor, expression->rows) : value->tensor;
}

static inline void
take_value(Expression *expression, int node, const Tensor *computed)
{
	Operand *value = &expression->operands[node];

	value->tensor.data = computed->data;
	value->tensor.stored = value->is_batched ? NULL : computed->stored;
	expression->plans[node].block = computed->stored;
}

static __attribute__((noinline)) bool
compile_for_present_values(Context *cx, Expression *expression, int root)
{
	NodePlan *plans = expression->plans;
	bool changed = false;

	for (int node = plans[root].first_guarded; node != NO_NODE; node = plans[node].next_guarded)
	{
		const Call *call = &plans[node].call;
		bool is_exceptional = call->op->is_exceptional(cx->host->kernels, call);

		/* The other rows of the batch may need the usual steps. */
		if (is_exceptional && call->rows > 0)
			return fail_batch(cx);
		changed |= is_exceptional != plans[node].is_exceptional;
		plans[node].is_exceptional = is_exceptional;
	}
	if (changed && plans[root].runner != NULL)
	{
		cx->host->release(plans[root].runner);
		plans[root].runner = NULL;
	}
	return plans[root].runner != NULL || compile_pass(cx, expression, root, &plans[root].runner);
}

static inline bool
prepare_pass(Context *cx, Expression *expression, int root)
{
	NodePlan *plan = &expression->plans[root];

	if (plan->runner == NULL || plan->first_guarded != NO_NODE)
		TRY(compile_for_present_values(cx, expression, root));
	return runner_bind(cx, plan->runner);
}

/*
 * A pass reads all of a block before it writes there, so the last pass can write over an input with
 * the result's dtype and shape. It must not if a view may point into that input. Nor must it on a
 * GPU: if that fails half way, the CPU starts again from the inputs.
 */
static inline bool
overwrite_input(const Context *cx, const Expression *expression, Tensor *result)
{
	for (int i = 0; i < expression->graph.input_count; i++)
	{
		const Tensor *input = &expression->operands[i].tensor;

		if (expression->operands[i].may_overwrite && !expression->has_view &&
			cx->host->gpu == NULL && input->dtype == result->dtype &&
			shape_equal(&input->shape, &result->shape))
		{
			result->stored = input->stored;
			result->data = input->data;
			return true;
		}
	}
	return false;
}

static __attribute__((noinline)) bool
evaluate_product_and_pass(Context *cx, Expression *expression, int node)
{
	NodePlan *plan = &expression->plans[node];
	Call *call = &expression->plans[plan->deferred].call;
	Tensor product = whole_value(expression, plan->deferred);

	product.data = expression->operands[node].tensor.data;
	expression->operands[plan->deferred].tensor.data = product.data;
	TRY(prepare_pass(cx, expression, node));
	call->epilogue = plan->runner;
	return (call->rows > 0 ? call->op->batch : call->op->run)(cx, call, &product);
}

static __attribute__((noinline)) bool
evaluate_pass(Context *cx, Expression *expression, int node)
{
	NodePlan *plan = &expression->plans[node];
	Operand *value = &expression->operands[node];

	if (value->is_batched)
	{
		Tensor rows = whole_value(expression, node);

		TRY(tensor_allocate(cx, &rows));
		take_value(expression, node, &rows);
	}
	else
	{
		TRY((node == expression->graph.root && plan->deferred == NO_NODE &&
			 overwrite_input(cx, expression, &value->tensor)) ||
			tensor_allocate(cx, &value->tensor));
		plan->block = value->tensor.stored;
	}
	if (plan->deferred != NO_NODE)
		return evaluate_product_and_pass(cx, expression, node);
	return prepare_pass(cx, expression, node) && run_pass(cx, plan->runner, value->tensor.data);
}

static __attribute__((noinline)) bool
evaluate_fill(Context *cx, Expression *expression, int node)
{
	const NodePlan *plan = &expression->plans[node];
	Operand *value = &expression->operands[node];
	Tensor filled;

	value->tensor.data = &value->element;
	TRY(plan->call.op->run(cx, &plan->call, &value->tensor));
	if (plan->placement != PLACED_IN_MEMORY)
		return true;
	TRY(tensor_filled(cx, value->tensor.dtype, &value->tensor.shape, &value->element, &filled));
	take_value(expression, node, &filled);
	return true;
}

static __attribute__((noinline)) bool
evaluate_view(Context *cx, Expression *expression, int node)
{
	const NodePlan *plan = &expression->plans[node];
	Operand *value = &expression->operands[node];
	Tensor copy;

	if (node != expression->graph.root &&
		view_in_place(&plan->call, plan->only_products_read, value))
		return true;
	value->cached = NULL;
	value->is_transposed = false;
	TRY(view_copy(cx, &plan->call, &copy));
	take_value(expression, node, &copy);
	return true;
}

/* Sets the Number that goes with a number's element. */
static void
complete_number(Operand *operand)
{
	const Tensor *number = &operand->tensor;

	operand->number = number->dtype == DT_f64
						  ? number_from_f64(*(const f64 *) number->data)
						  : number_from_i64((i64) element_value(number->dtype, number->data, 0));
}

/* Runs the call on one row of a batch, and copies the result to `out`. */
static bool
run_on_row(Context *cx, const Call *call, size_t row, const Operand *value, void *out)
{
	Operand own[MAX_ARGUMENTS];
	const Operand *args[MAX_ARGUMENTS];
	Tensor result = value->tensor;
	int mark = cx->held_count;

	ASSERT(row < call->rows && call->arg_count <= MAX_ARGUMENTS);
	for (int i = 0; i < call->arg_count; i++)
	{
		args[i] = call->args[i];
		if (!args[i]->is_batched)
			continue;
		own[i] = *args[i];
		own[i].is_batched = false;
		own[i].tensor.data = tensor_at(&own[i].tensor, row * own[i].tensor.count);
		if (own[i].kind == OPERAND_NUMBER)
			complete_number(&own[i]);
		args[i] = &own[i];
	}
	result.data = out;
	TRY(call->op->run(
		cx,
		&(Call){.op = call->op, .args = args, .arg_count = call->arg_count, .state = call->state},
		&result));
	TRY(result.data == out || context_copy(cx, out, result.data, tensor_bytes(&result)));
	context_release(cx, mark);
	return true;
}

static __attribute__((noinline)) bool
evaluate_on_rows(Context *cx, Expression *expression, int node)
{
	const Call *call = &expression->plans[node].call;
	const Operand *value = &expression->operands[node];
	Tensor rows = whole_value(expression, node);
	bool at_once = call_can_batch(call);

	if (!at_once || value->kind == OPERAND_NUMBER || call->op->kind == OPERATOR_PRODUCT)
		TRY(tensor_allocate(cx, &rows));
	TRY(!at_once || call->op->batch(cx, call, &rows));
	for (size_t row = 0; !at_once && row < call->rows; row++)
		TRY(context_continue(cx) &&
			run_on_row(cx, call, row, value, tensor_at(&rows, row * value->tensor.count)));
	take_value(expression, node, &rows);
	return true;
}

static __attribute__((noinline)) bool
evaluate_call(Context *cx, Expression *expression, int node)
{
	NodePlan *plan = &expression->plans[node];
	const Operator *op = plan->call.op;
	Operand *value = &expression->operands[node];

	plan->call.source = plan->call.epilogue = NULL;
	if (value->is_batched)
		return evaluate_on_rows(cx, expression, node);
	if (plan->deferred != NO_NODE)
	{
		TRY(prepare_pass(cx, expression, plan->deferred));
		plan->call.source = expression->plans[plan->deferred].runner;
	}
	if (value->kind == OPERAND_NUMBER)
	{
		TRY(evaluate_number(cx, &plan->call, value));
		if (node != expression->graph.root)
			complete_number(value);
		return true;
	}

	/* A call that fails may leave its result half made, and the plan must outlive that. */
	Tensor result = value->tensor;

	TRY(op->kind != OPERATOR_PRODUCT || tensor_allocate(cx, &result));
	TRY(op->run(cx, &plan->call, &result));
	/* The readers were planned for the dtype and shape that `infer` gave. */
	ASSERT(op->infer == NULL || (result.dtype == value->tensor.dtype &&
								 shape_equal(&result.shape, &value->tensor.shape)));
	value->tensor = result;
	plan->block = result.stored;
	return true;
}

static inline __attribute__((always_inline)) bool
evaluate_node(Context *cx, Expression *expression, int node)
{
	expression->plans[node].block = NULL;
	switch (expression->plans[node].call.op->kind)
	{
		case OPERATOR_ELEMENTWISE:
			return evaluate_pass(cx, expression, node);
		case OPERATOR_FILL:
			return evaluate_fill(cx, expression, node);
		case OPERATOR_VIEW:
			return evaluate_view(cx, expression, node);
		default:
			return evaluate_call(cx, expression, node);
	}
}

static inline void
free_value(const Host *host, NodePlan *plan)
{
	if (plan->block != NULL)
		host->release(plan->block);
	plan->block = NULL;
}

/* Whether the step's work can wait. It must read no element of its arguments before it runs. */
static bool
can_join_chain(const Expression *expression, int node)
{
	const NodePlan *plan = &expression->plans[node];
	int product = plan->call.op->kind == OPERATOR_PRODUCT ? node : plan->deferred;

	if (plan->call.op->kind != OPERATOR_PRODUCT &&
		(plan->call.op->kind != OPERATOR_ELEMENTWISE || plan->first_guarded != NO_NODE))
		return false;
	if (product == NO_NODE)
		return true;

	const Call *call = &expression->plans[product].call;
	DType dtype = expression->operands[product].tensor.dtype;

	TRY(call->op->is_one_product);
	for (int i = 0; i < call->arg_count; i++)
		TRY(!call->args[i]->is_batched || call->args[i]->tensor.dtype == dtype);
	return (dtype == DT_f32 || dtype == DT_f64) && call_can_batch(call);
}

/* A chain goes on past the steps that all rows share, which are run at once. */
static int
end_of_chain(const Expression *expression, int first)
{
	int end = first;

	for (int step = first; step < LESSER(expression->schedule_length, first + MAX_CHAIN_STEPS);
		 step++)
	{
		int node = expression->schedule[step];

		if (expression->operands[node].is_batched && !can_join_chain(expression, node))
			break;
		if (expression->operands[node].is_batched)
			end = step + 1;
	}
	return end;
}

static __attribute__((noinline)) bool
evaluate_chain(Context *cx, Expression *expression, int first, int end)
{
	Gpu *gpu = cx->host->gpu;
	int last = expression->schedule[end - 1];
	Chain chain;

	chain.step_count = 0;
	for (int step = first; step < end; step++)
	{
		int node = expression->schedule[step];
		bool is_batched = expression->operands[node].is_batched;

		gpu->recording = is_batched ? &chain : NULL;

		bool worked = evaluate_node(cx, expression, node);

		gpu->recording = NULL;
		TRY(worked);
		if (is_batched)
			chain.steps[chain.step_count - 1].is_output =
				node == last || expression->plans[node].last_step > last;
	}
	return offload_chain(cx, &chain, expression->rows);
}

/* Values outlive the step that makes them, so they are taken from the Context and freed here. */
static inline void
finish_steps(Context *cx, Expression *expression, int first, int end, int mark)
{
	NodePlan *plans = expression->plans;

	for (int step = first; step < LESSER(end, expression->schedule_length - 1); step++)
		if (plans[expression->schedule[step]].block != NULL)
			context_keep(cx, plans[expression->schedule[step]].block);
	if (end < expression->schedule_length)
		context_release(cx, mark);
	for (int step = first; step < end; step++)
		for (int dead = plans[expression->schedule[step]].first_freed; dead != NO_NODE;
			 dead = plans[dead].next_freed)
			free_value(cx->host, &plans[dead]);
}

static __attribute__((noinline)) bool
evaluate_steps(Context *cx, Expression *expression)
{
	bool makes_chains = cx->host->gpu != NULL && expression->has_batched_product;

	for (int step = 0, end = 0; step < expression->schedule_length; step = end)
	{
		int mark = cx->held_count;
		int chain_end = makes_chains ? end_of_chain(expression, step) : step;

		end = GREATER(chain_end, step + 1);
		if ((step > 0 && !context_continue(cx)) ||
			!(chain_end > step ? evaluate_chain(cx, expression, step, end)
							   : evaluate_node(cx, expression, expression->schedule[step])))
		{
			while (step > 0)
				free_value(cx->host, &expression->plans[expression->schedule[--step]]);
			return false;
		}
		finish_steps(cx, expression, step, end, mark);
	}
	return true;
}

/*
 * For a call of a number that reads one other step's value, as in l2_distance(a - b, c). Nothing
 * follows that could use the memory, so the Context may hold that value until the end.
 */
static inline bool
evaluate_step_and_number(Context *cx, Expression *expression)
{
	int root = expression->graph.root;
	int mark = cx->held_count;

	TRY(evaluate_node(cx, expression, expression->schedule[0]));
	TRY(evaluate_number(cx, &expression->plans[root].call, &expression->operands[root]));
	context_release(cx, mark);
	return true;
}

bool
evaluate_schedule(Context *cx, Expression *expression)
{
	if (expression->schedule_length == 2 && expression->ends_in_number)
		return evaluate_step_and_number(cx, expression);
	/* A single step has nothing to free, and nothing to chain. */
	return expression->schedule_length == 1 ? evaluate_node(cx, expression, expression->graph.root)
											: evaluate_steps(cx, expression);
}
