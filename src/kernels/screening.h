/*
 * Loops for ruling rows out by a float32 product, before the rest are measured exactly.
 *
 * Unlike other kernels, these may round differently at each level. Their callers allow for that.
 */
#pragma once

#include "kernels/kernels.h"

typedef struct ScreeningKernels
{
	/* Whether a product at this level is quicker than measuring each pair. */
	bool has_fast_product;

	/*
	 * out = in * scale - center, computed in float64 and then rounded. Returns the sum of squares
	 * before that rounding. Floats and 8-bit integers have kernels, and the rest NULL.
	 */
	f64 (*recenter[DTYPE_COUNT])(f32 *out, const void *in, f64 scale, const f64 *center,
								 size_t count);

	/* These two are NaN if an element is. */
	f32 (*largest_magnitude)(const f32 *in, size_t count);
	f32 (*sum_magnitudes)(const f32 *in, size_t count);

	/* For a matrix with at least one row, and no NaN. */
	void (*column_maxima)(f32 *out, const f32 *matrix, size_t rows, size_t columns);

	/* An i below `count` for which products[i] - terms[i] * weight is greatest, NaN aside. */
	size_t (*best_candidate)(const f32 *products, const f32 *terms, f32 weight, size_t count);

	/*
	 * The first i in [start, count) for which products[i] < terms[i] * weight + offset is false, as
	 * it is for any NaN; `count` if there is none.
	 */
	size_t (*next_candidate)(const f32 *products, const f32 *terms, f32 weight, f32 offset,
							 size_t start, size_t count);
} ScreeningKernels;
