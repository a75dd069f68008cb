/* NumPy's .npy files. */
#pragma once

#include "core/base/tensor.h"

/* Versions 1 to 3, in either byte order and either order of axes. `file` need not be aligned. */
bool npy_read(Context *cx, const u8 *file, size_t size, Tensor *result);

/* A file is `header`, then the data of `tensor`. */
typedef struct NpyFile
{
	char header[320];
	size_t header_size;
	Tensor tensor;
} NpyFile;

/* The format lacks bfloat16, which becomes float32. */
bool npy_write(Context *cx, const Tensor *tensor, NpyFile *file);
