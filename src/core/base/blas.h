/* OpenBLAS, loaded on first use and kept to the calling thread. */
#pragma once

#include "core/base/context.h"

/* Its version and the kernels that it chose. */
bool blas_describe(Context *cx, const char **description);
/* The address of any BLAS or LAPACK routine. */
bool blas_symbol(Context *cx, const char *name, void **address);

/* Row-major. */
typedef struct BlasMatrix
{
	const void *data;
	size_t stride;
	bool transposed;
} BlasMatrix;

/* out[m,n] = a[m,k] · b[k,n], plus what `out` held if `accumulate`. It cannot be interrupted. */
bool blas_gemm(Context *cx, DType dtype, size_t m, size_t n, size_t k, BlasMatrix a, BlasMatrix b,
			   bool accumulate, void *out, size_t out_stride);
