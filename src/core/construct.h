/* Tensors made from a few numbers. */
#pragma once

#include "core/number.h"

/* Takes `value` as full_like() does. */
bool construct_full(Context *cx, DType dtype, const Shape *shape, const Number *value,
					Tensor *result);
bool construct_eye(Context *cx, DType dtype, i32 n, Tensor *result);
bool construct_linspace(Context *cx, DType dtype, f64 start, f64 stop, i32 count, Tensor *result);
bool construct_arange(Context *cx, DType dtype, const Number *start, const Number *stop,
					  const Number *step, Tensor *result);

/* Seeded streams are part of the format: see docs/formats.md before changing a bit of them. */
bool random_uniform(Context *cx, DType dtype, const Shape *shape, u64 seed, Tensor *result);
bool random_normal(Context *cx, DType dtype, const Shape *shape, u64 seed, Tensor *result);
