/* Quantiles, by linear interpolation. */
#include "core/reduce/quantile.h"

#include "core/reduce/rank.h"

static f64
interpolate(f64 low, f64 high, f64 fraction)
{
	f64 gap = high - low;

	if (fraction == 0 || low == high)
		return low;
	/* A median is the mean of the two. The gap is of no use beside an infinity. */
	if (fraction == 0.5 || !isfinite(gap))
		return low * (1 - fraction) + high * fraction;
	return fraction < 0.5 ? low + gap * fraction : high - gap * (1 - fraction);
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
	*value = interpolate((f64) element_value(dtype, line, low),
						 (f64) element_value(dtype, line, high), position - floor(position));
	return true;
}

bool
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
