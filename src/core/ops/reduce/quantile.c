/* Quantiles, by linear interpolation. */
#include "core/base/convert.h"
#include "core/ops/reduce/line_quantiles.h"
#include "core/ops/reduce/rank.h"
#include "core/ops/reduce/reduction.h"

/* The value `position` of the way through the sorted line, which is not past its last number. */
static bool
line_value_at(Context *cx, DType dtype, const void *line, size_t length, f64 position, f64 *value)
{
	Ordering ordering = ordering_of(dtype, false);
	KeyRange selected;
	size_t low = 0;
	size_t high = 0;
	u64 next_key = ordering.last;

	TRY(select_rank(cx, ordering, line, length, (size_t) position, &selected));
	for (size_t i = 0; i < length; i++)
	{
		u64 key = key_at(&ordering, line, i);

		TRY(context_continue_at(cx, i));
		if (key - selected.low <= selected.high - selected.low)
			low = i;
		/* For a key below the selected ones the subtraction wraps round, so it is never nearest. */
		else if (key - selected.high <= next_key - selected.high)
		{
			next_key = key;
			high = i;
		}
	}
	if (selected.rank + 1 < selected.count)
		high = low;

	*value = quantile_between(dtype, element_value(dtype, line, low),
							  element_value(dtype, line, high), position - floor(position));
	return true;
}

static bool
group_quantiles(Reducer *reducer, bool skip_nan, f64 q, f64 *quantiles)
{
	const Tensor *tensor = reducer->stream->tensor;
	size_t length = reducer->length;

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_PRESENT}, quantiles));
	for (size_t i = 0; i < reducer->count; i++)
	{
		f64 present = quantiles[i];

		TRY(context_continue(reducer->cx));
		if (present == 0 || (present < (f64) length && !skip_nan))
			quantiles[i] = NAN;
		else
			TRY(line_value_at(reducer->cx, tensor->dtype,
							  tensor_at(tensor, (reducer->first + i) * length), length,
							  q * (present - 1), &quantiles[i]));
	}
	return true;
}

static bool
reduce_median(Reducer *reducer, const Operand *const *options, void *totals)
{
	return group_quantiles(reducer, skips_nan(reducer, options), 0.5, totals);
}

static const Reduction median = {dtype_real, DT_f64, reduce_median, .needs_lines = true};
REDUCTION(reduce_median, median, 50, SKIP_NAN);

static bool
reduce_quantile(Reducer *reducer, const Operand *const *options, void *totals)
{
	f64 q = options[0]->number.real;

	return check_quantile(reducer->cx, q) && group_quantiles(reducer, false, q, totals);
}

static bool
infer_quantile(Context *cx, const Call *call, Operand *result)
{
	const Operand *axis = call->args[2];

	return reduction_infer(cx, call, call->args + 1,
						   axis->kind != OPERAND_ABSENT ? &axis->tensor.shape : NULL, false,
						   result);
}

static const Reduction quantile = {dtype_real, DT_f64, reduce_quantile, .needs_lines = true};

OPERATOR(reduce_quantile) = {
	REDUCTION_FIELDS(reduce_quantile, quantile, 50),
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(q, NUMBER), OPTIONAL(axis, LIST)),
	.infer = infer_quantile,
};

static bool
infer_quantiles(Context *cx, const Call *call, Operand *result)
{
	const Shape *fractions = &call->args[1]->tensor.shape;
	Shape *shape = &result->tensor.shape;
	int axis = 0;

	if (fractions->rank != 1)
		return FAIL(cx, STATUS_PARAMETER, "the quantiles must have one axis, not shape %s",
					shape_text(fractions).text);
	TRY(call_axis(cx, call, 2, 0, &axis));
	memmove(shape->lengths + 1, shape->lengths, sizeof(i32) * (size_t) axis);
	shape->lengths[0] = fractions->lengths[0];
	result->tensor.dtype = dtype_real(result->tensor.dtype);
	return true;
}

static bool
run_quantiles(Context *cx, const Call *call, Tensor *result)
{
	Tensor fractions;
	int axis = 0;

	TRY(call_axis(cx, call, 2, 0, &axis) && tensor_allocate(cx, result));
	TRY(tensor_convert(cx, &call->args[1]->tensor, DT_f64, CAST_ROUND, &fractions));
	return quantiles_along(cx, &call->args[0]->tensor, axis, fractions.data, fractions.count,
						   option_or(call->args[3], false) != 0, result);
}

OPERATOR(reduce_quantiles) = {
	.name = "reduce_quantiles",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(q, INDICES), PARAMETER(axis, INTEGER), SKIP_NAN),
	.cost = 50,
	.infer = infer_quantiles,
	.run = run_quantiles,
};
