/* The form that binary send and receive use; see docs/formats.md. */
#pragma once

#include "core/base/tensor.h"

size_t binary_size(const Tensor *tensor);
/* `out` has binary_size() bytes, and like `data` below need not be aligned. */
bool binary_write(Context *cx, const Tensor *tensor, u8 *out);
bool binary_read(Context *cx, const u8 *data, size_t size, Tensor *result);
/* Elements with no header. `wanted` may hold one -1. */
bool binary_read_raw(Context *cx, const u8 *data, size_t size, DType dtype, const Shape *wanted,
					 Tensor *result);

/* For data that came from outside as bytes: kernels count on every bool being 0 or 1. */
bool binary_check_elements(Context *cx, const Tensor *tensor, Status status);
