/* Variances and extremes of a Reducer's group, in float64. `skip_nan` is for floats only. */
#pragma once

#include "core/base/integers.h"
#include "core/ops/reduce/fold.h"

bool fail_no_extreme(const Reducer *reducer, Fold fold);
/* Sets the outputs whose elements are all NaN to NaN. */
bool mark_all_nan(Reducer *reducer, f64 *extremes);

/* The least or greatest term. With `skip_nan`, NaN where there are no others. */
static inline __attribute__((always_inline)) bool
group_extremes(Reducer *reducer, const FoldPass *pass, void *extremes)
{
	if (reducer->length == 0)
		return fail_no_extreme(reducer, pass->fold);
	return fold_group(reducer, pass, extremes) &&
		   (!pass->skip_nan || mark_all_nan(reducer, extremes));
}

/* Variances or, with `root`, standard deviations. Equal values give exactly 0. */
bool group_variances(Reducer *reducer, bool skip_nan, i32 ddof, bool root, f64 *results);

/* The fast way to each output's count, mean and sum of squared deviations from that mean. */
bool group_moments(Reducer *reducer, bool skip_nan, f64 *counts, f64 *means, f64 *squares);

/*
 * Whether what group_moments() gave for elements of `dtype` can be used. It cannot if something may
 * have overflowed or underflowed, if integers may have been rounded, or if variance / mean^2 is so
 * small that the rounding of the mean matters. The caller says how small with `least_ratio`.
 */
static inline bool
moments_are_accurate(DType dtype, f64 count, f64 mean, f64 squares, f64 least_ratio)
{
	if (dtype_exceeds_f64(dtype) && fabs(mean) + sqrt(squares) > MAX_EXACT_INTEGER / 2)
		return false;
	/* Beside a mean that is not tiny, the square of any deviation would have been above 0. */
	if (squares == 0)
		return dtype != DT_f64 || fabs(mean) > 0x1p-390;
	return squares > 0x1p-900 && squares < 0x1p900 && squares > count * least_ratio * mean * mean;
}

/* The moments of (x - least) * scale, where the scale is a power of two. */
typedef struct ShiftedMoments
{
	/* As reducer_visit() gives elements. */
	Element least;
	bool is_integer;
	f64 scale;
	f64 mean;
	f64 squares;
} ShiftedMoments;

static inline f64
shifted_value(const ShiftedMoments *moments, Element x)
{
	return moments->is_integer ? (f64) (x.as_u64 - moments->least.as_u64)
							   : x.as_f64 * moments->scale - moments->least.as_f64 * moments->scale;
}

/* The slow way, which is accurate for any elements. `counts` is what group_moments() gave. */
bool group_shifted_moments(Reducer *reducer, bool skip_nan, const f64 *counts,
						   ShiftedMoments *moments);
