/* Means, variances and extremes of a Folder's batch. */
#include "core/reduce/moments.h"

/* How many elements take part in each output. */
static bool
batch_counts(Folder *folder, bool skip_nan, f64 *counts)
{
	if (skip_nan)
		return fold_batch(folder, &(FoldPass){.fold = FOLD_PRESENT}, counts);
	for (size_t i = 0; i < folder->count; i++)
		counts[i] = (f64) folder->length;
	return true;
}

bool
batch_extremes(Folder *folder, const FoldPass *pass, void *extremes)
{
	f64 counts[FOLD_BATCH];

	if (folder->length == 0)
		return FAIL(folder->cx, STATUS_DATA, "cannot take the %s of no elements, in shape %s",
					pass->fold == FOLD_MIN ? "minimum" : "maximum",
					shape_text(&folder->stream->tensor.shape).text);
	TRY(fold_batch(folder, pass, extremes));
	if (!pass->skip_nan)
		return true;
	TRY(batch_counts(folder, true, counts));
	for (size_t i = 0; i < folder->count; i++)
		if (counts[i] == 0)
			((f64 *) extremes)[i] = NAN;
	return true;
}

static bool
means_and_counts(Folder *folder, bool skip_nan, f64 *means, f64 *counts)
{
	TRY(fold_batch(folder, &(FoldPass){.fold = FOLD_SUM, .skip_nan = skip_nan}, means));
	TRY(batch_counts(folder, skip_nan, counts));
	for (size_t i = 0; i < folder->count; i++)
		means[i] /= counts[i];
	return true;
}

bool
batch_means(Folder *folder, bool skip_nan, f64 *means)
{
	f64 counts[FOLD_BATCH];

	return means_and_counts(folder, skip_nan, means, counts);
}

static __attribute__((noinline)) bool
settle_equal_values(Folder *folder, bool skip_nan, f64 *means, f64 *squares)
{
	f64 least[FOLD_BATCH];
	f64 most[FOLD_BATCH];

	TRY(fold_batch(folder, &(FoldPass){.fold = FOLD_MIN, .skip_nan = skip_nan}, least));
	TRY(fold_batch(folder, &(FoldPass){.fold = FOLD_MAX, .skip_nan = skip_nan}, most));
	for (size_t i = 0; i < folder->count; i++)
		if (least[i] == most[i] && isfinite(least[i]))
		{
			means[i] = least[i];
			squares[i] = 0;
		}
	return true;
}

bool
batch_moments(Folder *folder, bool skip_nan, i32 ddof, f64 *means, f64 *variances)
{
	FoldPass deviations = {.fold = skip_nan ? FOLD_SQUARES : FOLD_DEVIATIONS,
						   .term = skip_nan ? TERM_CENTRED : TERM_PLAIN,
						   .skip_nan = skip_nan,
						   .given = means};
	f64 counts[FOLD_BATCH];
	bool may_be_equal = false;

	TRY(means_and_counts(folder, skip_nan, means, counts));

	size_t batch = folder->count;

	TRY(fold_batch(folder, &deviations, variances));

	/* A spread that the mean's own rounding could explain is worth two more passes. */
	for (size_t i = 0; i < batch; i++)
	{
		f64 drift = counts[i] * DBL_EPSILON * means[i];

		may_be_equal |= variances[i] != 0 && !(variances[i] > counts[i] * drift * drift);
	}
	if (may_be_equal)
		TRY(settle_equal_values(folder, skip_nan, means, variances));

	for (size_t i = 0; i < batch; i++)
		variances[i] = counts[i] > ddof ? variances[i] / (counts[i] - ddof)
					   : skip_nan		? NAN
										: variances[i] * INFINITY;
	return true;
}
