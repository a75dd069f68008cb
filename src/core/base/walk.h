/* Reading an array along strides: broadcasts, transposes and slices. */
#pragma once

#include "core/base/tensor.h"

/* The walk that visits a contiguous array of this shape in order. */
Walk walk_of_shape(const Shape *shape);
/* Visits an array of shape `from` as if it had been broadcast to `to`. */
Walk walk_broadcast(const Shape *from, const Shape *to);
/* Axis i of the result is axis `axes->lengths[i]` of `walk`. */
Walk walk_permuted(const Walk *walk, const Shape *axes);
/*
 * The same walk over each of `rows` arrays that lie `stride` apart. Its rank must be below
 * MAX_RANK.
 */
Walk walk_of_rows(const Walk *walk, size_t rows, size_t stride);
/* The same order of elements on the fewest axes, at least one. */
Walk walk_merged(const Walk *walk);

static inline Shape
walk_shape(const Walk *walk)
{
	Shape shape = {.rank = walk->rank};

	memcpy(shape.lengths, walk->lengths, sizeof(shape.lengths));
	return shape;
}

/* Whether a merged walk visits adjacent elements in order. */
static inline bool
walk_is_dense(const Walk *merged)
{
	return merged->rank == 1 && merged->strides[0] == 1;
}

/* A memcpy that is a single move when `size` is that of an element. */
static inline void
element_copy(void *out, const void *in, size_t size)
{
	if (size == 4)
		memcpy(out, in, 4);
	else if (size == 8)
		memcpy(out, in, 8);
	else if (size == 1)
		memcpy(out, in, 1);
	else if (size == 2)
		memcpy(out, in, 2);
	else
		memcpy(out, in, size);
}

/* Copies `count` elements of `size` bytes, from position `start` of a merged walk. */
void walk_read(const Kernels *kernels, const Walk *walk, const void *data, size_t size,
			   size_t start, size_t count, void *out);

/* Copies what `from` visits in `in` to what `to` visits in `out`. They visit equally many. */
bool walk_copy(Context *cx, size_t size, const Walk *to, void *out, const Walk *from,
			   const void *in);

/* Sets out[r][c] = in[c][r], for `rows` by `columns` of `out`. Strides count elements. */
bool transpose_matrix(Context *cx, size_t size, void *out, ptrdiff_t out_stride, const void *in,
					  ptrdiff_t in_stride, size_t rows, size_t columns);

/* A new tensor shaped as the walk, holding what it visits from `data`. */
bool tensor_gather(Context *cx, DType dtype, const Walk *walk, const void *data, Tensor *result);
