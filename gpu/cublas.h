/* cuBLAS, started on the first product. */
#pragma once

#include "gpu/device.h"

/* Row-major matrices in device memory, `batch_stride` elements apart. */
typedef struct Matrices
{
	const void *data;
	size_t stride;
	size_t batch_stride;
	bool transposed;
} Matrices;

/* Queues out = a · b, plus what `out` held if `accumulate`. The results are packed end to end. */
GpuOutcome cublas_multiply(GpuCall *call, const DeviceStream *stream, DType dtype, size_t batches,
						   size_t m, size_t n, size_t k, Matrices a, Matrices b, bool accumulate,
						   void *out);
void cublas_close(void);
