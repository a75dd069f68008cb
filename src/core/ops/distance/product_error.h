/*
 * How far a float32 product can be from the true one.
 *
 * Let a and b be vectors of n real numbers, each rounded to float32, and let u = 2^-24. Whatever
 * the order of the additions, and with or without fused multiply-adds, each term of their computed
 * inner product has been through at most n + 2 roundings. So unless something overflows or
 * underflows, its error is at most (n + 2) u / (1 - (n + 2) u) times the sum of |a[i] b[i]|.
 *
 * product_error() is nearly twice that factor. The spare half covers the roundings in float64 of an
 * exact measurement, the few in float32 of a threshold, and underflow.
 *
 * The sum of |a[i] b[i]| is bounded by a product of two norms. Callers add LEAST_NORM to each,
 * which makes the bound far larger than anything that underflow loses, even where subnormal numbers
 * are flushed to zero. They trust no product if a norm is above GREATEST_NORM, so nothing
 * overflows.
 */
#pragma once

#include "scalar/dtype.h"

#define MAX_SCREENED_LENGTH ((size_t) 1 << 16)
#define LEAST_NORM 0x1p-50
#define GREATEST_NORM 0x1p50

static inline f64
product_error(size_t length)
{
	return (f64) (length + 16) * 0x1p-23;
}
