/*
 * Vectors times one matrix: the product that a query computes for each of its rows.
 *
 * The order in which an output's terms are added depends only on the number of outputs and the
 * depth. So the bits are the same on every processor, for either layout of the weights, and for a
 * vector alone or in a batch.
 */
#pragma once

#include "core/base/operand.h"
#include "kernels/products.h"

typedef struct VectorProduct
{
	/* float32 or float64. The others may be of any dtype. */
	DType computed;
	size_t rows;
	size_t outputs;
	size_t depth;
	/* The vectors lie end to end, and so do their results. */
	const void *vectors;
	DType vector_dtype;
	Weights weights;
	DType weights_dtype;
	/* If the weights repeat from call to call, where to keep them packed; else NULL. */
	CachedOperand *cached;
	void *out;
	DType out_dtype;
} VectorProduct;

/* The depth must not be 0. */
bool vector_multiply(Context *cx, const VectorProduct *product);
