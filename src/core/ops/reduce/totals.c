/*
 * Sums, products and means of a Reducer's group.
 *
 * Each is first folded by the SIMD kernels. An output that may have overflowed or underflowed on
 * the way is then computed again with scaling. The other outputs keep their first value, so no
 * output depends on its neighbours.
 */
#include "core/ops/reduce/totals.h"

#include "core/base/integers.h"

#include <fenv.h>

/* A stream has fewer than 2^31 elements, so a sum of elements scaled by this cannot overflow. */
#define SUM_SCALE 0x1p-32

bool
group_counts(Reducer *reducer, bool skip_nan, f64 *counts)
{
	if (skip_nan)
		return fold_group(reducer, &(FoldPass){.fold = FOLD_PRESENT}, counts);
	for (size_t i = 0; i < reducer->count; i++)
		counts[i] = (f64) reducer->length;
	return true;
}

static void
add_scaled(void *sums, size_t output, Element x)
{
	((f64 *) sums)[output] += x.as_f64 * SUM_SCALE;
}

/* Replaces each result that is not finite. `counts` is NULL for sums, or the divisors of means. */
static __attribute__((noinline)) bool
redo_overflowed_sums(Reducer *reducer, bool skip_nan, const f64 *counts, f64 *results)
{
	f64 sums[MAX_GROUP_OUTPUTS];

	ASSERT(reducer->count <= MAX_GROUP_OUTPUTS);
	memset(sums, 0, reducer->count * sizeof(f64));
	TRY(reducer_visit(reducer, skip_nan, add_scaled, sums));
	for (size_t i = 0; i < reducer->count; i++)
		if (!isfinite(results[i]))
			results[i] = (counts != NULL ? sums[i] / counts[i] : sums[i]) / SUM_SCALE;
	return true;
}

static bool
may_have_overflowed(const Reducer *reducer, const f64 *sums)
{
	bool finite = true;

	if (reducer->stream->tensor->dtype != DT_f64)
		return false;
	for (size_t i = 0; i < reducer->count; i++)
		finite &= isfinite(sums[i]);
	return !finite;
}

bool
repair_float_sums(Reducer *reducer, bool skip_nan, f64 *sums)
{
	return !may_have_overflowed(reducer, sums) ||
		   redo_overflowed_sums(reducer, skip_nan, NULL, sums);
}

/* The value fraction * 2^exponent. */
typedef struct ScaledProduct
{
	f64 fraction;
	i64 exponent;
} ScaledProduct;

static void
multiply_scaled(void *products, size_t output, Element x)
{
	ScaledProduct *product = (ScaledProduct *) products + output;
	f64 plain = product->fraction * x.as_f64;
	int exponents[2] = {0};

	if (isnormal(plain) || product->fraction == 0 || !isfinite(product->fraction) ||
		!isfinite(x.as_f64))
	{
		product->fraction = plain;
		return;
	}
	product->fraction = frexp(product->fraction, &exponents[0]) * frexp(x.as_f64, &exponents[1]);
	product->exponent += exponents[0] + exponents[1];
}

/* A product that never left the range comes out with the same bits as before. */
static __attribute__((noinline)) bool
redo_extreme_products(Reducer *reducer, bool skip_nan, f64 *products)
{
	ScaledProduct scaled[MAX_GROUP_OUTPUTS];

	ASSERT(reducer->count <= MAX_GROUP_OUTPUTS);
	for (size_t i = 0; i < reducer->count; i++)
		scaled[i] = (ScaledProduct){1, 0};
	TRY(reducer_visit(reducer, skip_nan, multiply_scaled, scaled));
	for (size_t i = 0; i < reducer->count; i++)
		products[i] = scalbln(scaled[i].fraction, scaled[i].exponent);
	return true;
}

/*
 * A product can lose digits as a subnormal and then grow again, which its value does not show. The
 * processor's sticky flags do show it, and cost the loop nothing.
 */
bool
group_float_products(Reducer *reducer, bool skip_nan, f64 *products)
{
	const int out_of_range = FE_OVERFLOW | FE_UNDERFLOW;

	/* Clearing the flags is much slower than testing them. */
	if (fetestexcept(out_of_range) != 0)
		(void) feclearexcept(out_of_range);
	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_PRODUCT, .skip_nan = skip_nan}, products));
	return fetestexcept(out_of_range) == 0 || redo_extreme_products(reducer, skip_nan, products);
}

bool
group_integer_sums(Reducer *reducer, IntegerSums *sums)
{
	ASSERT(!dtype_is_float(reducer->stream->tensor->dtype));
	return fold_group(reducer, &(FoldPass){.fold = FOLD_SUM, .exact = true}, sums->wrapped) &&
		   fold_group(reducer, &(FoldPass){.fold = FOLD_UPPER_HALVES, .exact = true},
					  sums->upper_halves);
}

static __attribute__((noinline)) bool
exact_means(Reducer *reducer, f64 *means)
{
	size_t outputs = reducer->count;
	size_t length = reducer->length;
	IntegerSums sums;

	TRY(group_integer_sums(reducer, &sums));
	for (size_t i = 0; i < outputs; i++)
		means[i] = integer_sum_is_small(&sums, i) ? (f64) (i64) sums.wrapped[i] / (f64) (i64) length
												  : integer_mean(integer_sum(&sums, i), length);
	return true;
}

bool
group_means(Reducer *reducer, bool skip_nan, f64 *means)
{
	f64 counts[MAX_GROUP_OUTPUTS];

	ASSERT(reducer->count <= MAX_GROUP_OUTPUTS);
	if (dtype_exceeds_f64(reducer->stream->tensor->dtype))
		return exact_means(reducer, means);
	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SUM, .skip_nan = skip_nan}, means));

	bool overflowed = may_have_overflowed(reducer, means);

	TRY(group_counts(reducer, skip_nan, counts));
	for (size_t i = 0; i < reducer->count; i++)
		means[i] /= counts[i];
	return !overflowed || redo_overflowed_sums(reducer, skip_nan, counts, means);
}
