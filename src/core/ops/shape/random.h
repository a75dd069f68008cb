/* Seeded random tensors. The streams are part of the format: see docs/formats.md. */
#pragma once

#include "core/base/tensor.h"

bool random_uniform(Context *cx, DType dtype, const Shape *shape, u64 seed, Tensor *result);
bool random_normal(Context *cx, DType dtype, const Shape *shape, u64 seed, Tensor *result);
