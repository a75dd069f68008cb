/*
 * Loops over contiguous blocks, one set for each instruction set. Kernels know nothing of shapes.
 * Every level gives the same bits, NaN payloads aside.
 */
#pragma once

#include "scalar/operations.h"

/* Returns the faults seen. `out` may be one of `in` exactly, if the elements are as wide. */
typedef unsigned (*Kernel)(void *out, const void *const *in, size_t count);

typedef Kernel OperationKernels[OPERATION_COUNT][DTYPE_COUNT];
typedef Kernel CastKernels[DTYPE_COUNT][DTYPE_COUNT];

/* These only move elements, so they are indexed by the element's size in bytes. */
typedef struct LayoutKernels
{
	void (*splat[9])(void *out, const void *element, size_t count);
	void (*gather[9])(void *out, const void *in, ptrdiff_t stride, size_t count);
	/* out[r * out_stride + c] = in[c * in_stride + r] */
	void (*transpose[9])(void *out, ptrdiff_t out_stride, const void *in, ptrdiff_t in_stride,
						 size_t rows, size_t columns);
} LayoutKernels;

/* X(type, name): each is defined by the file of that name, which is built once for each level. */
#define KERNEL_GROUPS(X, level)                       \
	X(OperationKernels, elementwise, level)           \
	X(OperationKernels, maths, level)                 \
	X(CastKernels, casts, level)                      \
	X(struct AccumulatorKernels, accumulators, level) \
	X(struct FoldKernels, folds, level)               \
	X(struct FourierKernels, fourier, level)          \
	X(LayoutKernels, layout, level)                   \
	X(struct DistanceKernels, distances, level)       \
	X(struct ProductKernels, products, level)

#define KERNEL_GROUP_MEMBER(type, name, level) const type *name;
typedef struct Kernels
{
	const char *level;
	bool (*supported)(void);
	KERNEL_GROUPS(KERNEL_GROUP_MEMBER, )
} Kernels;

/* The levels that this CPU has, slowest first; NULL past the last. */
const Kernels *kernels_level(int index);
const Kernels *kernels_best(void);

static inline Kernel
kernel_for_operation(const Kernels *kernels, int operation, int dtype)
{
	Kernel kernel = (*kernels->elementwise)[operation][dtype];

	return kernel != NULL ? kernel : (*kernels->maths)[operation][dtype];
}

/* Converts `count` elements and returns the faults seen. */
static inline unsigned
kernels_cast(const Kernels *kernels, void *out, DType to, const void *in, DType from, size_t count)
{
	return (*kernels->casts)[from][to](out, &in, count);
}
