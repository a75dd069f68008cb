/* Means, variances and extremes of a Reducer's group. */
#include "core/reduce/moments.h"

/* How many elements take part in each output. */
static bool
group_counts(Reducer *reducer, bool skip_nan, f64 *counts)
{
	if (skip_nan)
		return fold_group(reducer, &(FoldPass){.fold = FOLD_PRESENT}, counts);
	for (size_t i = 0; i < reducer->count; i++)
		counts[i] = (f64) reducer->length;
	return true;
}

bool
group_extremes(Reducer *reducer, const FoldPass *pass, void *extremes)
{
	f64 counts[MAX_GROUP_OUTPUTS];

	if (reducer->length == 0)
		return FAIL(reducer->cx, STATUS_DATA, "cannot take the %s of no elements, in shape %s",
					pass->fold == FOLD_MIN ? "minimum" : "maximum",
					shape_text(&reducer->stream->tensor.shape).text);
	TRY(fold_group(reducer, pass, extremes));
	if (!pass->skip_nan)
		return true;
	TRY(group_counts(reducer, true, counts));
	for (size_t i = 0; i < reducer->count; i++)
		if (counts[i] == 0)
			((f64 *) extremes)[i] = NAN;
	return true;
}

static bool
means_and_counts(Reducer *reducer, bool skip_nan, f64 *means, f64 *counts)
{
	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SUM, .skip_nan = skip_nan}, means));
	TRY(group_counts(reducer, skip_nan, counts));
	for (size_t i = 0; i < reducer->count; i++)
		means[i] /= counts[i];
	return true;
}

bool
group_means(Reducer *reducer, bool skip_nan, f64 *means)
{
	f64 counts[MAX_GROUP_OUTPUTS];

	return means_and_counts(reducer, skip_nan, means, counts);
}

static __attribute__((noinline)) bool
settle_equal_values(Reducer *reducer, bool skip_nan, f64 *means, f64 *squares)
{
	f64 least[MAX_GROUP_OUTPUTS];
	f64 most[MAX_GROUP_OUTPUTS];

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_MIN, .skip_nan = skip_nan}, least));
	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_MAX, .skip_nan = skip_nan}, most));
	for (size_t i = 0; i < reducer->count; i++)
		if (least[i] == most[i] && isfinite(least[i]))
		{
			means[i] = least[i];
			squares[i] = 0;
		}
	return true;
}

bool
group_moments(Reducer *reducer, bool skip_nan, i32 ddof, f64 *means, f64 *variances)
{
	FoldPass deviations = {.fold = skip_nan ? FOLD_SQUARES : FOLD_DEVIATIONS,
						   .term = skip_nan ? TERM_CENTRED : TERM_PLAIN,
						   .skip_nan = skip_nan,
						   .given = means};
	f64 counts[MAX_GROUP_OUTPUTS];
	bool may_be_equal = false;

	TRY(means_and_counts(reducer, skip_nan, means, counts));

	size_t group = reducer->count;

	TRY(fold_group(reducer, &deviations, variances));

	/* A spread that the mean's own rounding could explain is worth two more passes. */
	for (size_t i = 0; i < group; i++)
	{
		f64 drift = counts[i] * DBL_EPSILON * means[i];

		may_be_equal |= variances[i] != 0 && !(variances[i] > counts[i] * drift * drift);
	}
	if (may_be_equal)
		TRY(settle_equal_values(reducer, skip_nan, means, variances));

	for (size_t i = 0; i < group; i++)
		variances[i] = counts[i] > ddof ? variances[i] / (counts[i] - ddof)
					   : skip_nan		? NAN
										: variances[i] * INFINITY;
	return true;
}
