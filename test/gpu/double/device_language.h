/* What nvcc would provide, so that the kernels compile as plain C++. */
#pragma once

#include <vector_types.h>

#undef __global__
#undef __device__
#undef __shared__
#undef __forceinline__
#define __global__
#define __device__
#define __forceinline__ inline
/* Blocks run one after another, so they can all use the same memory. */
#define __shared__ static

#ifdef __cplusplus
/* Its own headers use the name in attributes. */
#include <math.h>
#define __noinline__
extern "C"
{
#endif

	extern uint3 threadIdx;
	extern uint3 blockIdx;
	void __syncthreads(void);

#ifdef __cplusplus
}
#endif
