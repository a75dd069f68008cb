/* Quantiles, by linear interpolation. */
#include "core/base/element_text.h"
#include "core/base/integers.h"
#include "core/ops/reduction.h"
#include "core/reduce/rank.h"

static f64
interpolate(f64 low, f64 high, f64 fraction)
{
	f64 gap = high - low;

	if (fraction == 0 || low == high)
		return low;
	if (fraction == 0.5 && isfinite(low + high))
		return (low + high) / 2;
	/* The gap is of no use if it has overflowed, or beside an infinity. */
	if (fraction == 0.5 || !isfinite(gap))
		return low * (1 - fraction) + high * fraction;
	return fraction < 0.5 ? low + gap * fraction : high - gap * (1 - fraction);
}

/* The same for integers that float64 would round, and so it rounds only the result. */
static f64
interpolate_integers(__int128 low, __int128 high, f64 fraction)
{
	/* In fixed point. The gap is below 2^64, so the bits that this drops are worth under 2^-60. */
	const int point = 60;
	int exponent = 0;
	u64 digits = (u64) ldexp(frexp(fraction, &exponent), DBL_MANT_DIG);
	__int128 step = (high - low) * digits;
	int shift = point + exponent - DBL_MANT_DIG;

	step = shift >= 0 ? step << shift : step >> LESSER(-shift, 127);
	return ldexp((f64) (low * ((__int128) 1 << point) + step), -point);
}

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

	long double ends[2] = {element_value(dtype, line, low), element_value(dtype, line, high)};
	f64 fraction = position - floor(position);

	if (dtype_exceeds_f64(dtype) && (ends[0] < -MAX_EXACT_INTEGER || ends[1] > MAX_EXACT_INTEGER))
		*value = interpolate_integers((__int128) ends[0], (__int128) ends[1], fraction);
	else
		*value = interpolate((f64) ends[0], (f64) ends[1], fraction);
	return true;
}

static bool
group_quantiles(Reducer *reducer, bool skip_nan, f64 q, f64 *quantiles)
{
	const Tensor *tensor = &reducer->stream->tensor;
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

	if (!(q >= 0 && q <= 1))
		return FAIL(reducer->cx, STATUS_PARAMETER, "quantile %s is not between 0 and 1",
					element_text(reducer->cx->host, DT_f64, &q).text);
	return group_quantiles(reducer, false, q, totals);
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
