/* Quantiles, by linear interpolation. */
#pragma once

#include "core/base/tensor.h"

/* Refuses a fraction that is not between 0 and 1. */
bool check_quantile(Context *cx, f64 q);

/* The value `fraction` of the way from one element of this dtype to another that is not less. */
f64 quantile_between(DType dtype, long double low, long double high, f64 fraction);

/*
 * For each of `count` fractions, the quantile of each line along `axis`. `out` is allocated, is of
 * a float dtype, and has the fractions on its first axis.
 */
bool quantiles_along(Context *cx, const Tensor *source, int axis, const f64 *fractions,
					 size_t count, bool skip_nan, const Tensor *out);
