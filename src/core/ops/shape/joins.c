/* Joining tensors along an axis that they have, or along a new one. */
#include "core/ops/shape/joins.h"

#include "core/graph/operator.h"

bool
join_measure(Context *cx, Join *join, const Tensor *part)
{
	if (join->dtypes == 0)
	{
		int rank = part->shape.rank + (join->stacking ? 1 : 0);

		if (!shape_axis(cx, rank, join->given_axis, &join->axis))
			return rank == 0 && FAIL_HINT(cx, "To join tensors of rank 0, use stack().");
		join->first = part->shape;
	}

	Shape others = part->shape;

	if (!join->stacking)
		others.lengths[join->axis] = join->first.lengths[join->axis];
	if (!shape_equal(&others, &join->first))
		return FAIL(cx, STATUS_DATA, "cannot %s shapes %s and %s along axis %d",
					join->stacking ? "stack" : "concatenate", shape_text(&join->first).text,
					shape_text(&part->shape).text, join->given_axis);
	join->dtypes |= dtype_set_of(part->dtype);
	join->length += join->stacking ? 1 : part->shape.lengths[join->axis];
	return true;
}

/* Sets the result's dtype and shape, once every part has been measured. */
static bool
describe_result(Context *cx, const Join *join, Tensor *result)
{
	result->dtype = dtype_set_promote(join->dtypes);
	result->shape = join->first;
	result->shape.rank = join->axis;
	TRY(shape_append(cx, &result->shape, join->length));
	for (int axis = join->axis + (join->stacking ? 0 : 1); axis < join->first.rank; axis++)
		TRY(shape_append(cx, &result->shape, join->first.lengths[axis]));
	return true;
}

bool
join_allocate(Context *cx, Join *join)
{
	Tensor described;

	if (join->dtypes == 0)
		return FAIL(cx, STATUS_DATA, "cannot %s an empty array of tensors",
					join->stacking ? "stack" : "concatenate");
	return describe_result(cx, join, &described) &&
		   tensor_new(cx, described.dtype, &described.shape, &join->result);
}

/* In a batch, a part that all rows share lacks the leading axis, and is broadcast along it. */
bool
join_append(Context *cx, Join *join, const Tensor *part)
{
	ASSERT(join->dtypes != 0 && join->appended <= join->length);

	const Shape *whole = &join->result.shape;
	Selection place = select_all(whole);
	i32 length =
		join->stacking ? 1 : part->shape.lengths[join->axis - (whole->rank - part->shape.rank)];

	if (join->stacking)
		select_position(&place, join->axis, join->appended);
	else
		select_range(&place, join->axis, join->appended, length);
	join->appended += length;
	return selection_assign(cx, &join->result, &place, part);
}

/* The variant says whether the parts are stacked. An option after them is the axis. */
static bool
infer_join(Context *cx, const Call *call, Operand *result)
{
	Join *join = call->state;

	*join = (Join){.stacking = call->op->variant != 0,
				   .given_axis = option_i32(call->args[call->arg_count - 1], 0)};
	for (int i = 0; i < call->arg_count && call->args[i]->kind != OPERAND_OPTION; i++)
		TRY(join_measure(cx, join, &call->args[i]->tensor));
	return describe_result(cx, join, &result->tensor);
}

static bool
run_join(Context *cx, const Call *call, Tensor *result)
{
	Join join = *(const Join *) call->state;

	TRY(tensor_allocate(cx, result));
	join.result = *result;
	join.axis += call->rows > 0;
	for (int i = 0; i < call->arg_count && call->args[i]->kind != OPERAND_OPTION; i++)
	{
		Tensor part = call_tensor(call, i);

		TRY(context_continue(cx) && join_append(cx, &join, &part));
	}
	return true;
}

static bool
can_batch_join(const Call *call)
{
	return true;
}

#define JOIN_OPERATOR(label, stacking, ...) \
	OPERATOR(label) = {                     \
		.name = #label,                     \
		.kind = OPERATOR_OTHER,             \
		PARAMETERS(__VA_ARGS__),            \
		.variant = (stacking),              \
		.state_size = sizeof(Join),         \
		.infer = infer_join,                \
		.run = run_join,                    \
		.batch = run_join,                  \
		.can_batch = can_batch_join,        \
	}
#define PARTS PARAMETER(tensors, TENSOR, .is_variadic = true, .if_null = NULL_IS_ERROR)

JOIN_OPERATOR(concat, false, PARAMETER(a, TENSOR), PARAMETER(b, TENSOR));
JOIN_OPERATOR(concatenate, false, PARTS, PARAMETER(axis, INTEGER));
JOIN_OPERATOR(stack, true, PARTS, PARAMETER(axis, INTEGER));
