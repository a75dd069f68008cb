/* Constant tensors and evenly spaced ones. */
#pragma once

#include "core/base/number.h"

/* Takes `value` as full_like() does. */
bool construct_full(Context *cx, DType dtype, const Shape *shape, const Number *value,
					Tensor *result);
bool construct_eye(Context *cx, DType dtype, i32 n, Tensor *result);
bool construct_linspace(Context *cx, DType dtype, long double exact_start, long double exact_stop,
						i32 count, Tensor *result);
bool construct_arange(Context *cx, DType dtype, const Number *start, const Number *stop,
					  const Number *step, Tensor *result);
