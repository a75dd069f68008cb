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

/* The value `position` of the way through the sorted lane, which is not past its last number. */
static bool
lane_value_at(Context *cx, DType dtype, const void *lane, size_t length, f64 position, f64 *value)
{
	Ordering ordering = ordering_of(dtype, false);
	KeyRange selected;
	size_t low = 0;
	size_t high = 0;
	u64 next_key = ordering.last;

	TRY(select_rank(cx, ordering, lane, length, (size_t) position, &selected));
	for (size_t i = 0; i < length; i++)
	{
		u64 key = key_at(&ordering, lane, i);

		TRY(context_continue_at(cx, i));
		if (key - selected.low <= selected.high - selected.low)
			low = i;
		/* Keys up to the selected ones wrap round, and so are never the nearest above. */
		else if (key - selected.high <= next_key - selected.high)
		{
			next_key = key;
			high = i;
		}
	}
	if (selected.rank + 1 < selected.count)
		high = low;
	*value = interpolate((f64) element_value(dtype, lane, low),
						 (f64) element_value(dtype, lane, high), position - floor(position));
	return true;
}

bool
batch_quantiles(Folder *folder, bool skip_nan, f64 q, f64 *quantiles)
{
	const Tensor *tensor = &folder->stream->tensor;
	size_t length = folder->length;

	TRY(fold_batch(folder, &(FoldPass){.fold = FOLD_PRESENT}, quantiles));
	for (size_t i = 0; i < folder->count; i++)
	{
		f64 present = quantiles[i];

		TRY(context_continue(folder->cx));
		if (present == 0 || (present < (f64) length && !skip_nan))
			quantiles[i] = NAN;
		else
			TRY(lane_value_at(folder->cx, tensor->dtype,
							  tensor_at(tensor, (folder->first + i) * length), length,
							  q * (present - 1), &quantiles[i]));
	}
	return true;
}
