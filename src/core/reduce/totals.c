/*
 * Sums, products and means of a Reducer's group.
 *
 * Each is first folded by the SIMD kernels. An output that may have overflowed or underflowed on
 * the way is then computed again with scaling. The other outputs keep their first value, so no
 * output depends on its neighbours.
 */
#include "core/reduce/totals.h"

#include "core/base/integers.h"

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

	if (reducer->stream->tensor.dtype != DT_f64)
		return false;
	for (size_t i = 0; i < reducer->count; i++)
		finite &= isfinite(sums[i]);
	return !finite;
}

bool
group_float_sums(Reducer *reducer, bool skip_nan, f64 *sums)
{
	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SUM, .skip_nan = skip_nan}, sums));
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

static __attribute__((noinline)) bool
redo_extreme_products(Reducer *reducer, bool skip_nan, f64 *products)
{
	ScaledProduct scaled[MAX_GROUP_OUTPUTS];

	for (size_t i = 0; i < reducer->count; i++)
		scaled[i] = (ScaledProduct){1, 0};
	TRY(reducer_visit(reducer, skip_nan, multiply_scaled, scaled));
	for (size_t i = 0; i < reducer->count; i++)
		if (!isnormal(products[i]))
			products[i] = scalbln(scaled[i].fraction, scaled[i].exponent);
	return true;
}

bool
group_float_products(Reducer *reducer, bool skip_nan, f64 *products)
{
	bool normal = true;

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_PRODUCT, .skip_nan = skip_nan}, products));
	for (size_t i = 0; i < reducer->count; i++)
		normal &= isnormal(products[i]);
	return normal || redo_extreme_products(reducer, skip_nan, products);
}

/*
 * The integer sum gives the low 64 bits of each total. The float64 sum, which `means` holds on
 * entry, is close enough to give the rest.
 */
static __attribute__((noinline)) bool
exact_means(Reducer *reducer, f64 *means)
{
	Element wrapped[MAX_GROUP_OUTPUTS];

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SUM, .exact = true}, wrapped));
	for (size_t i = 0; i < reducer->count; i++)
	{
		i64 low = wrapped[i].as_i64;
		i64 wraps = (i64) rint((means[i] - (f64) low) * 0x1p-64);

		means[i] = integer_mean(wraps * ((__int128) 1 << 64) + low, reducer->length);
	}
	return true;
}

bool
group_means(Reducer *reducer, bool skip_nan, f64 *means)
{
	f64 counts[MAX_GROUP_OUTPUTS];

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SUM, .skip_nan = skip_nan}, means));
	if (dtype_exceeds_f64(reducer->stream->tensor.dtype))
		return exact_means(reducer, means);

	bool overflowed = may_have_overflowed(reducer, means);

	TRY(group_counts(reducer, skip_nan, counts));
	for (size_t i = 0; i < reducer->count; i++)
		means[i] /= counts[i];
	return !overflowed || redo_overflowed_sums(reducer, skip_nan, counts, means);
}
