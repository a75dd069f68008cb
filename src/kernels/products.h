/*
 * Vectors times a matrix of weights, for float32 and float64.
 *
 * Each kernel adds up an output's terms with fused multiply-adds, in an order that depends only on
 * the number of terms. So an output has the same bits at every level, however many others are
 * computed beside it.
 */
#pragma once

#include "kernels/kernels.h"

/* The matrix of a product. Its depth is the axis that is summed over. */
typedef struct Weights
{
	const void *data;
	/* Whether each output's weights are contiguous, as in linear(), rather than each depth's. */
	bool by_output;
	/* From one contiguous line to the next, in elements. */
	size_t stride;
} Weights;

/* Strides count elements. */
typedef struct ProductBlock
{
	size_t rows;
	size_t outputs;
	size_t depth;
	const void *vectors;
	size_t vector_stride;
	void *out;
	size_t out_stride;
} ProductBlock;

/*
 * A panel holds the weights of `panel_bytes` of outputs, one depth after another. The last panel is
 * filled up with zeros.
 */
typedef struct ProductKernels
{
	size_t panel_bytes;
	void (*pack[DTYPE_COUNT])(void *panels, const Weights *weights, size_t outputs, size_t depth);

	/* These two make each output one chain of multiply-adds, and so give the same bits. */
	void (*chain_packed[DTYPE_COUNT])(const ProductBlock *block, const void *panels);
	void (*chain[DTYPE_COUNT])(const ProductBlock *block, const Weights *weights);

	/* Splits each output among several chains, which suits few outputs. Needs `by_output`. */
	void (*dot[DTYPE_COUNT])(const ProductBlock *block, const Weights *weights);

	const struct FittingKernels *fitting;
} ProductKernels;
