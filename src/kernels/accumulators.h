/* Loops that add one row to the running totals of an element-wise aggregate. */
#pragma once

#include "kernels/kernels.h"

/*
 * X(kind, planes). A plane has eight bytes for each element of a row, and they hold:
 *
 *	sum, weighted	the total
 *	nansum			the total; how many values were skipped
 *	min and so on	the extreme so far
 *	moments			the first value; the mean less that; the sum of squared deviations
 *	nanmoments		the same; how many values were counted
 *
 * A kind's position is its code in a stored state: only ever append.
 */
#define TOTALS_TABLE(X) \
	X(sum, 1)           \
	X(nansum, 2)        \
	X(weighted, 1) X(min, 1) X(max, 1) X(nanmin, 1) X(nanmax, 1) X(moments, 3) X(nanmoments, 4)

#define TOTALS_CODE(kind, planes) TOTALS_##kind,
typedef enum TotalsKind
{
	TOTALS_TABLE(TOTALS_CODE) TOTALS_COUNT
} TotalsKind;

/* The planes are `stride` apart. `share` is the row's weight, or for moments 1 / rows. */
typedef void (*TotalsKernel)(f64 *planes, size_t stride, const void *row, size_t count, f64 share);

/* Magnitudes above `low` and up to `high`. 0 and NaN count as inside it. */
typedef struct SafeRange
{
	f64 low;
	f64 high;
} SafeRange;

/* A TotalsKernel that stops before any value outside `range`. Returns how many values it added. */
typedef size_t (*GuardedTotalsKernel)(f64 *planes, size_t stride, const f64 *row, size_t count,
									  f64 share, SafeRange range);

typedef struct AccumulatorKernels
{
	TotalsKernel of_f32[TOTALS_COUNT];
	TotalsKernel of_f64[TOTALS_COUNT];
	/* Only for the two kinds of moments. These subtract before they round. */
	TotalsKernel of_i64[TOTALS_COUNT];
	TotalsKernel of_u64[TOTALS_COUNT];
	/* For every kind but the extremes. */
	GuardedTotalsKernel guarded[TOTALS_COUNT];
	bool (*any_outside)(const f64 *values, size_t count, SafeRange range);
	/* Adds to `values` what each 64-bit integer loses when it is rounded to float64. */
	void (*add_rounded_parts)(f64 *values, const u64 *row, size_t count, bool is_signed);
	/* Adds (highs + lows) * weight to totals, and what that loses by rounding to remainders. */
	void (*add_compensated)(f64 *totals, f64 *remainders, const f64 *highs, const f64 *lows,
							size_t count, f64 weight);
	/* Adds 64-bit integers to totals of 128 bits, whose halves are in two planes. */
	void (*add_exactly)(u64 *low, u64 *high, const u64 *row, size_t count, bool is_signed);
} AccumulatorKernels;
