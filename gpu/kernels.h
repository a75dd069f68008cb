/* The kernels and their arguments. Pointers here are to device memory. */
#pragma once

#include "scalar/gpu_table.h"

#define BLOCK_THREADS 256
/* More than a program's calls can keep alive at once. */
#define MAX_REGISTERS 64

typedef struct KernelArguments
{
	/* The tile's elements, for both kernels. */
	void *tile;
	DType dtype;
	u32 count;

	/* The pass. A direct load's data starts at the tile, a broadcast one's at its own start. */
	const Load *loads;
	const Step *steps;
	int load_count;
	int step_count;
	u32 start;
	/* In mapped host memory. */
	u32 *fault;

	/*
	 * The fold: the tile is [outer, length, inner], and `length` is cut into `pieces` of at most
	 * `piece` elements. Each `team` of threads writes one of the [outer, pieces, inner] partials.
	 */
	f64 *partials;
	GpuFold fold;
	u32 length;
	u32 inner;
	u32 piece;
	u32 pieces;
	u32 team;
} KernelArguments;

#ifdef __cplusplus
extern "C"
{
#endif

	/* For cudaLaunchKernel(). */
	const void *pass_kernel_address(void);
	const void *fold_kernel_address(void);

#ifdef __cplusplus
}
#endif

SCALAR f64
fold_identity(GpuFold fold)
{
	return fold == GPU_SUM ? 0.0 : fold == GPU_MIN ? (f64) INFINITY : (f64) -INFINITY;
}

SCALAR f64
fold_pair(GpuFold fold, f64 a, f64 b)
{
	if (fold == GPU_SUM)
		return a + b;
	return a != a || (fold == GPU_MIN ? a < b : a > b) ? a : b;
}
