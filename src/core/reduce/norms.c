/* Norms and log-sum-exp of a Folder's batch. */
#include "core/reduce/norms.h"

#include "core/reduce/moments.h"

/* Above this, no float64 sum of squares has lost a digit to squares that underflowed. */
#define SAFE_SQUARES 0x1p-900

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
