/* einsum, as a sequence of matrix products. */
#include "core/base/walk.h"
#include "core/ops/linalg/contraction.h"
#include "core/ops/linalg/contraction_order.h"
#include "core/pass/runner.h"

/* The state of a call. */
typedef struct EinsumPlan
{
	Equation equation;
	Contraction order[MAX_ARGUMENTS];
	/* Some label has length 0, so every element of the result is a sum of nothing. */
	bool is_empty;
} EinsumPlan;

/* An axis of length 1 is dropped, which broadcasts it. A repeated label steps along a diagonal. */
static Term
term_of(const Tensor *tensor, const Labels *labels)
{
	Walk walk = walk_of_shape(&tensor->shape);
	Term term = {.data = tensor->data, .dtype = tensor->dtype};

	for (int axis = 0; axis < labels->count; axis++)
	{
		int own = 0;

		if (walk.lengths[axis] == 1)
			continue;
		while (own < term.labels.count && term.labels.items[own] != labels->items[axis])
			own++;
		term.labels.items[own] = labels->items[axis];
		term.labels.count = GREATER(term.labels.count, own + 1);
		term.strides[own] += walk.strides[axis];
	}
	return term;
}

static bool
infer_einsum(Context *cx, const Call *call, Operand *result)
{
	EinsumPlan *plan = call->state;
	Equation *equation = &plan->equation;
	const Tensor *text = &call->args[0]->tensor;
	const Operand *const *operands = call->args + 1;
	Tensor *value = &result->tensor;
	LabelSet terms[MAX_ARGUMENTS];
	DTypeSet dtypes = 0;
	bool has_float = false;

	TRY(equation_read(cx, text->data, text->count, operands, call->arg_count - 1, equation));
	plan->is_empty = false;
	for (int i = 0; i < equation->operand_count; i++)
	{
		Term term = term_of(&operands[i]->tensor, &equation->operands[i]);

		terms[i] = labels_as_set(&term.labels);
		dtypes |= dtype_set_of(term.dtype);
		has_float |= dtype_is_float(term.dtype);
		plan->is_empty |= operands[i]->tensor.count == 0;
	}
	value->dtype = has_float ? dtype_set_promote(dtypes) : DT_i64;
	value->shape.rank = equation->output.count;
	for (int axis = 0; axis < value->shape.rank; axis++)
		value->shape.lengths[axis] = equation->lengths[equation->output.items[axis]];
	return plan->is_empty ||
		   order_contractions(cx, equation, terms, equation->operand_count, plan->order);
}

/*
 * A matrix that fusion has left transposed is turned back, since its layout decides a sum's order.
 */
static bool
read_operand(Context *cx, const Call *call, int index, Term *term)
{
	const EinsumPlan *plan = call->state;
	const Operand *operand = call->args[index + 1];
	const i32 *lengths = operand->tensor.shape.lengths;
	Tensor tensor = operand->tensor;

	if (operand->is_transposed)
		TRY(tensor_gather(cx, tensor.dtype, &(Walk){2, {lengths[0], lengths[1]}, {1, lengths[0]}},
						  operand->tensor.data, &tensor));
	*term = term_of(&tensor, &plan->equation.operands[index]);
	term->cached = operand->is_transposed ? NULL : operand->cached;
	term->row_stride = call->rows > 0 && operand->is_batched ? tensor.count : 0;
	return true;
}

static bool
contract_all(Context *cx, const Call *call, const Tensor *result)
{
	const EinsumPlan *plan = call->state;
	const Equation *equation = &plan->equation;
	Contractor contractor = {.cx = cx,
							 .lengths = equation->lengths,
							 .dtype = dtype_computed_in(result->dtype),
							 .rows = GREATER(call->rows, 1),
							 .result = result};
	int count = equation->operand_count;
	Term terms[MAX_ARGUMENTS];

	for (int axis = 0; axis < equation->output.count; axis++)
		if (equation->lengths[equation->output.items[axis]] != 1)
			contractor.output.items[contractor.output.count++] = equation->output.items[axis];
	for (int i = 0; i < count; i++)
		TRY(read_operand(cx, call, i, &terms[i]));
	for (const Contraction *step = plan->order; count > 2; step++)
	{
		TRY(contract_pair(&contractor, &terms[step->left], &terms[step->right], step->kept));
		terms[step->right] = terms[--count];
	}
	return contract_into_result(&contractor, &terms[0], count > 1 ? &terms[1] : NULL);
}

static bool
run_einsum(Context *cx, const Call *call, Tensor *result)
{
	const EinsumPlan *plan = call->state;
	int mark = cx->held_count;

	TRY(plan->is_empty ? context_clear(cx, result->data, tensor_bytes(result))
					   : contract_all(cx, call, result));
	context_release(cx, mark);
	return call->epilogue == NULL || runner_run(cx, call->epilogue, 0, result->count, result->data);
}

static bool
can_batch_einsum(const Call *call)
{
	return true;
}

OPERATOR(einsum) = {
	.name = "einsum",
	.kind = OPERATOR_PRODUCT,
	PARAMETERS(PARAMETER(equation, TEXT), PARAMETER(operands, TENSOR, .is_variadic = true)),
	.cost = 8,
	.state_size = sizeof(EinsumPlan),
	.infer = infer_einsum,
	.run = run_einsum,
	.batch = run_einsum,
	.can_batch = can_batch_einsum,
};
