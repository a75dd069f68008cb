/*
 * Sums, products and means of a Reducer's group. A float64 result is infinite only if an element
 * is, or if the true result is too large. `skip_nan` is for floats only.
 */
#pragma once

#include "core/ops/reduce/fold.h"

/* For a stream of float64: computes again each sum that may have overflowed on the way. */
bool repair_float_sums(Reducer *reducer, bool skip_nan, f64 *sums);

static inline bool
group_float_sums(Reducer *reducer, bool skip_nan, f64 *sums)
{
	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SUM, .skip_nan = skip_nan}, sums));
	return reducer->stream->tensor->dtype != DT_f64 || repair_float_sums(reducer, skip_nan, sums);
}

bool group_float_products(Reducer *reducer, bool skip_nan, f64 *products);
/* The mean of 64-bit integers is their exact mean, rounded once. */
bool group_means(Reducer *reducer, bool skip_nan, f64 *means);

/* How many elements take part in each output. */
bool group_counts(Reducer *reducer, bool skip_nan, f64 *counts);

/*
 * The exact sum of each output's integers. A stream has fewer than 2^31 elements, so the sum of
 * their upper 32 bits cannot overflow, and nor can that of their lower 32.
 */
typedef struct IntegerSums
{
	u64 wrapped[MAX_GROUP_OUTPUTS];
	i64 upper_halves[MAX_GROUP_OUTPUTS];
} IntegerSums;

/* For a stream of integers or booleans. */
bool group_integer_sums(Reducer *reducer, IntegerSums *sums);

static inline __int128
integer_sum(const IntegerSums *sums, size_t output)
{
	i64 upper_halves = sums->upper_halves[output];
	u64 lower_halves = sums->wrapped[output] - ((u64) upper_halves << 32);

	return (__int128) upper_halves * ((i64) 1 << 32) + lower_halves;
}

/* True only if the sum is `wrapped` read as an int64, and its magnitude is at most 2^48. */
static inline bool
integer_sum_is_small(const IntegerSums *sums, size_t output)
{
	return sums->wrapped[output] + ((u64) 1 << 48) < (u64) 1 << 49 &&
		   (u64) sums->upper_halves[output] + ((u64) 1 << 30) < (u64) 1 << 31;
}
