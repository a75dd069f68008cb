/* Norms and log-sum-exp of a Reducer's group. */
#include "core/ops/reduce/norms.h"

#include "core/ops/reduce/moments.h"

/* Whether a Euclidean norm may have overflowed, or lost digits to squares that underflowed. */
static bool
needs_scaling(f64 norm)
{
	return norm < 0x1p-450 || isinf(norm);
}

static void
apply_to_group(const Reducer *reducer, Operation operation, f64 *values, const f64 *second)
{
	const void *in[MAX_ARITY] = {values, second, values, values};

	kernel_for_operation(reducer->cx->host->kernels, operation, DT_f64)(values, in, reducer->count);
}

/* Divides by the element that dominates the sum, so that no power overflows. */
static __attribute__((noinline)) bool
scaled_norms(Reducer *reducer, bool skip_nan, f64 p, f64 *norms)
{
	f64 scales[MAX_GROUP_OUTPUTS];
	f64 roots[MAX_GROUP_OUTPUTS];

	TRY(fold_group(
		reducer, &(FoldPass){p > 0 ? FOLD_MAX : FOLD_MIN, TERM_ABS, .skip_nan = skip_nan}, scales));
	TRY(fold_group(
		reducer,
		&(FoldPass){FOLD_SUM, TERM_POWER, .skip_nan = skip_nan, .given = scales, .power = p},
		norms));
	for (size_t i = 0; i < reducer->count; i++)
		roots[i] = 1 / p;
	apply_to_group(reducer, p == 2 ? OP_sqrt : OP_power, norms, roots);
	for (size_t i = 0; i < reducer->count; i++)
		norms[i] = scales[i] <= 0 ? 0 : isinf(scales[i]) ? INFINITY : norms[i] * scales[i];
	return true;
}

static __attribute__((noinline)) bool
rescale_euclidean_norms(Reducer *reducer, bool skip_nan, f64 *norms)
{
	f64 scaled[MAX_GROUP_OUTPUTS];

	TRY(scaled_norms(reducer, skip_nan, 2, scaled));
	for (size_t i = 0; i < reducer->count; i++)
		if (needs_scaling(norms[i]))
			norms[i] = scaled[i];
	return true;
}

static bool
euclidean_norms(Reducer *reducer, bool skip_nan, f64 *norms)
{
	bool unsafe = false;

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SQUARES, .skip_nan = skip_nan}, norms));
	for (size_t i = 0; i < reducer->count; i++)
	{
		norms[i] = sqrt(norms[i]);
		unsafe |= needs_scaling(norms[i]);
	}
	return !unsafe || reducer->stream->tensor->dtype != DT_f64 ||
		   rescale_euclidean_norms(reducer, skip_nan, norms);
}

bool
group_norms(Reducer *reducer, bool skip_nan, f64 p, f64 *norms)
{
	if (p == 2)
		return euclidean_norms(reducer, skip_nan, norms);
	if (p == 0)
		return fold_group(reducer, &(FoldPass){.fold = FOLD_NONZERO, .skip_nan = skip_nan}, norms);
	if (p == 1)
		return fold_group(reducer, &(FoldPass){FOLD_SUM, TERM_ABS, .skip_nan = skip_nan}, norms);
	if (p == -INFINITY)
		return group_extremes(reducer, &(FoldPass){FOLD_MIN, TERM_ABS, .skip_nan = skip_nan},
							  norms);
	if (p != INFINITY)
		return scaled_norms(reducer, skip_nan, p, norms);
	TRY(fold_group(reducer, &(FoldPass){FOLD_MAX, TERM_ABS, .skip_nan = skip_nan}, norms));
	for (size_t i = 0; i < reducer->count; i++)
		norms[i] = norms[i] < 0 ? 0 : norms[i];
	return true;
}

/* The sum is 1, for the greatest element, plus terms that the 1 has rounded away. */
static bool
needs_log1p(f64 most, f64 log_sum)
{
	return log_sum < 0x1p-4 && fabs(most) < 1;
}

static __attribute__((noinline)) bool
redo_with_log1p(Reducer *reducer, const f64 *most, f64 *log_sums)
{
	f64 others[MAX_GROUP_OUTPUTS];

	TRY(fold_group(reducer, &(FoldPass){FOLD_SUM, TERM_EXP_BUT_ONES, .given = most}, others));
	apply_to_group(reducer, OP_log1p, others, others);
	for (size_t i = 0; i < reducer->count; i++)
		if (needs_log1p(most[i], log_sums[i]))
			log_sums[i] = others[i];
	return true;
}

bool
group_logsumexp(Reducer *reducer, f64 *results)
{
	f64 most[MAX_GROUP_OUTPUTS];
	bool redo = false;

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_MAX}, most));
	TRY(fold_group(reducer, &(FoldPass){FOLD_SUM, TERM_EXP, .given = most}, results));
	apply_to_group(reducer, OP_ln, results, results);
	for (size_t i = 0; i < reducer->count; i++)
		redo |= needs_log1p(most[i], results[i]);
	if (redo)
		TRY(redo_with_log1p(reducer, most, results));
	for (size_t i = 0; i < reducer->count; i++)
		results[i] = isinf(most[i]) ? most[i] : results[i] + most[i];
	return true;
}
