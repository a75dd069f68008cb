/* Variances and extremes of a Reducer's group. */
#include "core/ops/reduce/moments.h"

#include "core/ops/reduce/totals.h"

bool
fail_no_extreme(const Reducer *reducer, Fold fold)
{
	return FAIL(reducer->cx, STATUS_DATA, "cannot take the %s of no elements, in shape %s",
				fold == FOLD_MIN ? "minimum" : "maximum",
				shape_text(&reducer->stream->tensor->shape).text);
}

bool
mark_all_nan(Reducer *reducer, f64 *extremes)
{
	f64 counts[MAX_GROUP_OUTPUTS];

	TRY(group_counts(reducer, true, counts));
	for (size_t i = 0; i < reducer->count; i++)
		if (counts[i] == 0)
			extremes[i] = NAN;
	return true;
}

bool
group_moments(Reducer *reducer, bool skip_nan, f64 *counts, f64 *means, f64 *squares)
{
	FoldPass deviations = {.fold = skip_nan ? FOLD_SQUARES : FOLD_DEVIATIONS,
						   .term = skip_nan ? TERM_CENTRED : TERM_PLAIN,
						   .skip_nan = skip_nan,
						   .given = means};

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SUM, .skip_nan = skip_nan}, means));
	TRY(group_counts(reducer, skip_nan, counts));
	for (size_t i = 0; i < reducer->count; i++)
		means[i] /= counts[i];
	return fold_group(reducer, &deviations, squares);
}

/* An integer nearest to an output's mean, but for rounding. `inverse` is 1 / count. */
static inline u64
integer_near_mean(const IntegerSums *sums, size_t output, i64 count, f64 inverse)
{
	/* Adding this and taking it away rounds to an integer. */
	const f64 rounder = 0x1.8p52;

	if (integer_sum_is_small(sums, output))
		return (u64) (i64) (((f64) (i64) sums->wrapped[output] * inverse + rounder) - rounder);
	return (u64) floor_quotient(integer_sum(sums, output) + count / 2, count);
}

/*
 * The exact sums of integers, and their sums of squared deviations from the mean. There must be
 * elements. Deviations are taken from the integer nearest the mean, so that they are exact. No
 * element is nearer the mean than that integer is, so the correction takes away half at most.
 */
static bool
group_integer_moments(Reducer *reducer, IntegerSums *sums, f64 *squares)
{
	size_t outputs = reducer->count;
	i64 count = (i64) reducer->length;
	f64 inverse = 1 / (f64) count;
	u64 centres[MAX_GROUP_OUTPUTS];

	TRY(group_integer_sums(reducer, sums));
	for (size_t i = 0; i < outputs; i++)
		centres[i] = integer_near_mean(sums, i, count, inverse);
	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_DEVIATIONS, .exact = true, .given = centres},
				   squares));
	for (size_t i = 0; i < outputs; i++)
	{
		f64 excess = (f64) (i64) (sums->wrapped[i] - centres[i] * (u64) count);

		squares[i] -= excess * excess * inverse;
	}
	return true;
}

static void
add_shifted_value(void *all, size_t output, Element x)
{
	ShiftedMoments *moments = (ShiftedMoments *) all + output;

	moments->mean += shifted_value(moments, x);
}

static void
add_shifted_square(void *all, size_t output, Element x)
{
	ShiftedMoments *moments = (ShiftedMoments *) all + output;
	f64 deviation = shifted_value(moments, x) - moments->mean;

	moments->squares += deviation * deviation;
}

/* A scale at which the squares of differences up to `range` neither overflow nor underflow. */
static f64
scale_for_range(f64 range)
{
	return range > 0x1p400 ? 0x1p-600 : range > 0 && range < 0x1p-400 ? 0x1p600 : 1;
}

/* Completes `moments`, which has each output's least element. */
static __attribute__((noinline)) bool
shift_integer_moments(Reducer *reducer, ShiftedMoments *moments)
{
	DType dtype = dtype_summed(reducer->stream->tensor->dtype);
	size_t outputs = reducer->count;
	IntegerSums sums;
	f64 squares[MAX_GROUP_OUTPUTS];

	TRY(group_integer_moments(reducer, &sums, squares));
	for (size_t i = 0; i < outputs; i++)
	{
		__int128 shift = integer_value(dtype, moments[i].least) * (i64) reducer->length;

		moments[i].mean = integer_mean(integer_sum(&sums, i) - shift, reducer->length);
		moments[i].squares = squares[i];
	}
	return true;
}

bool
group_shifted_moments(Reducer *reducer, bool skip_nan, const f64 *counts, ShiftedMoments *moments)
{
	bool is_integer = !dtype_is_float(reducer->stream->tensor->dtype);
	size_t outputs = reducer->count;
	FoldPass pass = {.fold = FOLD_MIN, .skip_nan = skip_nan, .exact = is_integer};
	Element extremes[MAX_GROUP_OUTPUTS];

	TRY(fold_group(reducer, &pass, extremes));
	for (size_t i = 0; i < outputs; i++)
		moments[i] = (ShiftedMoments){.least = extremes[i], .is_integer = is_integer, .scale = 1};
	if (is_integer)
		return reducer->length == 0 || shift_integer_moments(reducer, moments);
	pass.fold = FOLD_MAX;
	TRY(fold_group(reducer, &pass, extremes));
	for (size_t i = 0; i < outputs; i++)
		moments[i].scale = scale_for_range(extremes[i].as_f64 - moments[i].least.as_f64);
	TRY(reducer_visit(reducer, skip_nan, add_shifted_value, moments));
	for (size_t i = 0; i < outputs; i++)
		moments[i].mean /= counts[i];
	return reducer_visit(reducer, skip_nan, add_shifted_square, moments);
}

static f64
variance_of(f64 squares, f64 count, i32 ddof, bool skip_nan)
{
	return count > ddof ? squares / (count - ddof) : skip_nan ? NAN : squares * INFINITY;
}

static __attribute__((noinline)) bool
redo_variances(Reducer *reducer, bool skip_nan, i32 ddof, bool root, const f64 *counts,
			   const bool *accurate, f64 *results)
{
	size_t outputs = reducer->count;
	ShiftedMoments moments[MAX_GROUP_OUTPUTS];

	TRY(group_shifted_moments(reducer, skip_nan, counts, moments));
	for (size_t i = 0; i < outputs; i++)
	{
		f64 scale = moments[i].scale;
		f64 scaled = variance_of(moments[i].squares, counts[i], ddof, skip_nan);

		if (!accurate[i])
			results[i] = (root ? sqrt(scaled) : scaled / scale) / scale;
	}
	return true;
}

static __attribute__((noinline)) bool
integer_variances(Reducer *reducer, i32 ddof, bool root, f64 *results)
{
	IntegerSums sums;

	TRY(group_integer_moments(reducer, &sums, results));
	for (size_t i = 0; i < reducer->count; i++)
	{
		f64 variance = variance_of(results[i], (f64) reducer->length, ddof, false);

		results[i] = root ? sqrt(variance) : variance;
	}
	return true;
}

bool
group_variances(Reducer *reducer, bool skip_nan, i32 ddof, bool root, f64 *results)
{
	DType dtype = reducer->stream->tensor->dtype;
	f64 counts[MAX_GROUP_OUTPUTS];
	f64 means[MAX_GROUP_OUTPUTS];
	bool accurate[MAX_GROUP_OUTPUTS];
	bool all_accurate = true;

	if (dtype_exceeds_f64(dtype) && reducer->length > 0)
		return integer_variances(reducer, ddof, root, results);
	TRY(group_moments(reducer, skip_nan, counts, means, results));
	for (size_t i = 0; i < reducer->count; i++)
	{
		f64 variance = variance_of(results[i], counts[i], ddof, skip_nan);

		/* The mean is off by count * epsilon at most, and the variance by the square of that. */
		accurate[i] =
			moments_are_accurate(dtype, counts[i], means[i], results[i], counts[i] * DBL_EPSILON);
		all_accurate &= accurate[i];
		results[i] = root ? sqrt(variance) : variance;
	}
	return all_accurate || redo_variances(reducer, skip_nan, ddof, root, counts, accurate, results);
}
