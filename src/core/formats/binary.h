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

/* Refuses a bool other than 0 or 1, which kernels rely on. For bytes that came from outside. */
bool binary_check_elements(Context *cx, const Tensor *tensor, Status status);
