/* Equality and order of whole tensors, and comparison of one-element tensors. */
#pragma once

#include "core/base/number.h"

/* Sets `order` below, at or above 0: by rank, then shape, then exact values with NaN last. */
bool tensor_order(Context *cx, const Tensor *a, const Tensor *b, int *order);

/*
 * Writes elements as float64 with one NaN and one zero, so that equal tensors of any dtypes give
 * the same bytes to hash.
 */
void tensor_canonical(const Kernels *kernels, const Tensor *tensor, size_t start, size_t count,
					  f64 *out);

/* These refuse a tensor that has not exactly one element, and treat weak operands as numbers. */
bool single_order(Context *cx, const Tensor *a, const Tensor *b, int *order);
bool single_order_number(Context *cx, const Tensor *a, const Number *b, int *order);
