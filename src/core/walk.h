/* Reading an array along strides: broadcasts, transposes and slices. */
#pragma once

#include "core/tensor.h"

/* The walk that visits a contiguous array of this shape in order. */
Walk walk_of_shape(const Shape *shape);
/* Visits an array of shape `from` as if it had been broadcast to `to`. */
Walk walk_broadcast(const Shape *from, const Shape *to);
/* Axis i of the result is axis `axes->lengths[i]` of `walk`. */
Walk walk_permuted(const Walk *walk, const Shape *axes);
/* The same order of elements on the fewest axes, at least one. */
Walk walk_merged(const Walk *walk);

/* The offset of the element at position `index` of the walk. */
ptrdiff_t walk_offset(const Walk *walk, size_t index);

/* Copies `count` elements of `size` bytes, from position `start` of a merged walk. */
void walk_read(const Kernels *kernels, const Walk *walk, const void *data, size_t size,
			   size_t start, size_t count, void *out);

/* A new tensor shaped as the walk, holding what it visits from `data`. */
bool tensor_gather(Context *cx, DType dtype, const Walk *walk, const void *data, Tensor *result);
