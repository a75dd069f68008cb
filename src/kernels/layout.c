/* Loops that move elements without looking at them. */
#include "kernels/level.h"

/* A square of this side uses whole cache lines of 4-byte elements, both read and written. */
#define SQUARE 16

#define LOOPS(T)                                                                                \
	static void splat_##T(void *out, const void *element, size_t count)                         \
	{                                                                                           \
		T value = *(const T *) element;                                                         \
                                                                                                \
		for (size_t i = 0; i < count; i++)                                                      \
			((T *) out)[i] = value;                                                             \
	}                                                                                           \
                                                                                                \
	static void gather_##T(void *out, const void *in, ptrdiff_t stride, size_t count)           \
	{                                                                                           \
		for (size_t i = 0; i < count; i++)                                                      \
			((T *) out)[i] = ((const T *) in)[(ptrdiff_t) i * stride];                          \
	}                                                                                           \
                                                                                                \
	/* Through a local copy, so that strides of a power of two cannot evict half-used lines. */ \
	static void transpose_square_##T(T *out, ptrdiff_t out_stride, const T *in,                 \
									 ptrdiff_t in_stride)                                       \
	{                                                                                           \
		T square[SQUARE][SQUARE];                                                               \
                                                                                                \
		for (ptrdiff_t c = 0; c < SQUARE; c++)                                                  \
			memcpy(square[c], in + c * in_stride, sizeof(square[c]));                           \
		for (ptrdiff_t r = 0; r < SQUARE; r++)                                                  \
			for (ptrdiff_t c = 0; c < SQUARE; c++)                                              \
				out[r * out_stride + c] = square[c][r];                                         \
	}                                                                                           \
                                                                                                \
	static void transpose_##T(void *out, ptrdiff_t out_stride, const void *in,                  \
							  ptrdiff_t in_stride, size_t rows, size_t columns)                 \
	{                                                                                           \
		for (size_t r = 0; r < rows; r += SQUARE)                                               \
			for (size_t c = 0; c < columns; c += SQUARE)                                        \
			{                                                                                   \
				T *to = (T *) out + (ptrdiff_t) r * out_stride + c;                             \
				const T *from = (const T *) in + (ptrdiff_t) c * in_stride + r;                 \
                                                                                                \
				if (r + SQUARE <= rows && c + SQUARE <= columns)                                \
					transpose_square_##T(to, out_stride, from, in_stride);                      \
				else                                                                            \
					for (size_t i = 0; i < LESSER(rows - r, SQUARE); i++)                       \
						gather_##T(to + (ptrdiff_t) i * out_stride, from + i, in_stride,        \
								   LESSER(columns - c, SQUARE));                                \
			}                                                                                   \
	}
LOOPS(u8)
LOOPS(u16)
LOOPS(u32)
LOOPS(u64)

#define BY_SIZE(name) \
	.name = {[1] = name##_u8, [2] = name##_u16, [4] = name##_u32, [8] = name##_u64}
const LayoutKernels AT_LEVEL(layout) = {BY_SIZE(splat), BY_SIZE(gather), BY_SIZE(transpose)};
