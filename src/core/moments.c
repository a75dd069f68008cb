/* Means, variances and norms of a Folder's batch. */
#include "core/moments.h"

/* Above this, no float64 sum of squares has lost a digit to squares that underflowed. */
#define SAFE_SQUARES 0x1p-900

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

static void
apply_to_batch(const Folder *folder, Operation operation, f64 *values, const f64 *second)
{
	const void *in[MAX_ARITY] = {values, second, values, values};

	kernel_for_operation(folder->cx->host->kernels, operation, DT_f64)(values, in, folder->count);
}

/* Divides by the element that dominates the sum, so that no power overflows. */
static __attribute__((noinline)) bool
scaled_norms(Folder *folder, bool skip_nan, f64 p, f64 *norms)
{
	f64 scales[FOLD_BATCH];
	f64 roots[FOLD_BATCH];

	TRY(fold_batch(folder, &(FoldPass){p > 0 ? FOLD_MAX : FOLD_MIN, TERM_ABS, .skip_nan = skip_nan},
				   scales));
	TRY(fold_batch(
		folder,
		&(FoldPass){FOLD_SUM, TERM_POWER, .skip_nan = skip_nan, .given = scales, .power = p},
		norms));
	for (size_t i = 0; i < folder->count; i++)
		roots[i] = 1 / p;
	apply_to_batch(folder, p == 2 ? OP_sqrt : OP_power, norms, roots);
	for (size_t i = 0; i < folder->count; i++)
		norms[i] = scales[i] <= 0 ? 0 : isinf(scales[i]) ? INFINITY : norms[i] * scales[i];
	return true;
}

static __attribute__((noinline)) bool
mend_euclidean_norms(Folder *folder, bool skip_nan, f64 *norms)
{
	f64 scaled[FOLD_BATCH];

	TRY(scaled_norms(folder, skip_nan, 2, scaled));
	for (size_t i = 0; i < folder->count; i++)
		if (norms[i] * norms[i] < SAFE_SQUARES || isinf(norms[i]))
			norms[i] = scaled[i];
	return true;
}

static bool
euclidean_norms(Folder *folder, bool skip_nan, f64 *norms)
{
	bool unsafe = false;

	TRY(fold_batch(folder, &(FoldPass){.fold = FOLD_SQUARES, .skip_nan = skip_nan}, norms));
	for (size_t i = 0; i < folder->count; i++)
	{
		unsafe |= norms[i] < SAFE_SQUARES || isinf(norms[i]);
		norms[i] = sqrt(norms[i]);
	}
	return !unsafe || folder->stream->tensor.dtype != DT_f64 ||
		   mend_euclidean_norms(folder, skip_nan, norms);
}

bool
batch_norms(Folder *folder, bool skip_nan, f64 p, f64 *norms)
{
	if (p == 2)
		return euclidean_norms(folder, skip_nan, norms);
	if (p == 0)
		return fold_batch(folder, &(FoldPass){.fold = FOLD_NONZERO, .skip_nan = skip_nan}, norms);
	if (p == 1)
		return fold_batch(folder, &(FoldPass){FOLD_SUM, TERM_ABS, .skip_nan = skip_nan}, norms);
	if (p == -INFINITY)
		return batch_extremes(folder, &(FoldPass){FOLD_MIN, TERM_ABS, .skip_nan = skip_nan}, norms);
	if (p != INFINITY)
		return scaled_norms(folder, skip_nan, p, norms);
	TRY(fold_batch(folder, &(FoldPass){FOLD_MAX, TERM_ABS, .skip_nan = skip_nan}, norms));
	for (size_t i = 0; i < folder->count; i++)
		norms[i] = norms[i] < 0 ? 0 : norms[i];
	return true;
}

bool
batch_logsumexp(Folder *folder, f64 *results)
{
	f64 most[FOLD_BATCH];

	TRY(fold_batch(folder, &(FoldPass){.fold = FOLD_MAX}, most));
	TRY(fold_batch(folder, &(FoldPass){FOLD_SUM, TERM_EXP, .given = most}, results));
	apply_to_batch(folder, OP_ln, results, results);
	for (size_t i = 0; i < folder->count; i++)
		results[i] = isinf(most[i]) ? most[i] : results[i] + most[i];
	return true;
}
