/* Loops over the blocks of rows that a model is fitted on. Each is for float32 and float64. */
#pragma once

#include "kernels/kernels.h"

/* A block's rows are padded with zeros to a multiple of this. */
#define BLOCK_ROW_BYTES 32
/* How many elements `nearest` may read or write past the last row. */
#define NEAREST_OVERRUN 64

/* out = in * scale - origin, for each column. */
typedef struct Centering
{
	/* In the dtype of the output. */
	const void *scale;
	const void *origin;
	size_t width;
	size_t in_stride;
	size_t out_stride;
} Centering;

typedef struct FittingKernels
{
	/* NaN if an element is. */
	f64 (*largest_magnitude[DTYPE_COUNT])(const void *in, size_t count);

	/* By the dtypes of the input and of the output, which is at least as wide. */
	void (*center[DTYPE_COUNT][DTYPE_COUNT])(const Centering *how, void *out, const void *in,
											 size_t rows);

	/* out[row] = in[row] * factors[row]. Here the strides may be any. */
	void (*scale_rows)(f64 *out, size_t out_stride, const f64 *in, size_t width, const f64 *factors,
					   size_t rows);

	/* For each row, the first center at which scores[center][row] - terms[center] is greatest. */
	void (*nearest[DTYPE_COUNT])(i32 *out, const void *scores, const void *terms, size_t centers,
								 size_t rows);

	/* sums[targets[row]] += in[row] * weights[row]. Without weights, each is 1. */
	void (*add_rows[DTYPE_COUNT])(f64 *sums, const void *in, size_t stride, const i32 *targets,
								  const f64 *weights, size_t rows);
} FittingKernels;
