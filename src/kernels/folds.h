/* Loops that fold the rows or the columns of a block into totals, and rescale rows by them. */
#pragma once

#include "kernels/kernels.h"

/*
 * float32 and float64 have every fold but UPPER_HALVES, with float64 totals. int64 and uint64 have
 * SUM, PRODUCT, MIN, MAX and UPPER_HALVES, whose totals keep their dtype and wrap. They also have
 * FIND and DEVIATIONS, which are given integers and have float64 totals.
 */
typedef enum Fold
{
	FOLD_SUM,
	FOLD_PRODUCT,
	FOLD_MIN,		   /* NaN spreads */
	FOLD_MAX,		   /* NaN spreads */
	FOLD_FIND,		   /* the first position of the given value, which may be NaN */
	FOLD_SQUARES,	   /* the sum of squares */
	FOLD_DEVIATIONS,   /* the sum of squared distances from the given value */
	FOLD_NONZERO,	   /* how many are not 0 */
	FOLD_PRESENT,	   /* how many are not NaN */
	FOLD_UPPER_HALVES, /* the sum of x >> 32 */
	FOLD_COUNT
} Fold;

typedef struct FoldBlock
{
	const void *data;
	size_t rows;
	size_t columns;
	/* From one row to the next, in elements. */
	size_t stride;
	/* One value for each total, for the folds that need it. */
	const void *given;
	/* How many elements each total has taken in before this block. */
	size_t position;
} FoldBlock;

typedef void (*FoldKernel)(void *totals, const FoldBlock *block);

/* out = (in - shifts[row]) / divisors[row]. Either may be NULL; a division is in float64. */
typedef void (*RescaleKernel)(void *out, const void *in, size_t rows, size_t columns,
							  const f64 *shifts, const f64 *divisors);

typedef struct FoldKernels
{
	FoldKernel across[FOLD_COUNT][DTYPE_COUNT]; /* a total for each row */
	FoldKernel down[FOLD_COUNT][DTYPE_COUNT];	/* a total for each column */
	RescaleKernel rescale[DTYPE_COUNT];
	/* `terms`, but `neutral` wherever `original` is NaN. */
	void (*blank_nan)(f64 *out, const f64 *terms, const f64 *original, f64 neutral, size_t count);
} FoldKernels;
