/* cuBLAS, started on the first product. */
#include "gpu/cublas.h"

#include <cublas_v2.h>
#include <stdio.h>

static cublasHandle_t handle;

#define CUBLAS(call, function, ...) STEP(cublas_outcome(call, #function, function(__VA_ARGS__)))

static GpuOutcome
cublas_outcome(GpuCall *call, const char *function, cublasStatus_t status)
{
	if (status == CUBLAS_STATUS_SUCCESS)
		return GPU_DONE;
	(void) snprintf(call->message, sizeof(call->message), "%s: %s", function,
					cublasGetStatusString(status));
	return status == CUBLAS_STATUS_ALLOC_FAILED ? GPU_NO_MEMORY : GPU_FAILED;
}

void
cublas_close(void)
{
	if (handle != NULL)
		cublasDestroy(handle);
	handle = NULL;
}

GpuOutcome
cublas_multiply(GpuCall *call, const DeviceStream *stream, DType dtype, size_t batches, size_t m,
				size_t n, size_t k, Matrices a, Matrices b, bool accumulate, void *out)
{
	const Element alpha = dtype == DT_f32 ? (Element){.as_f32 = 1} : (Element){.as_f64 = 1};
	const Element beta = accumulate ? alpha : (Element){.as_u64 = 0};
	cudaDataType type = dtype == DT_f32 ? CUDA_R_32F : CUDA_R_64F;

	if (handle == NULL)
	{
		cublasHandle_t created = NULL;

		CUBLAS(call, cublasCreate, &created);
		handle = created;
	}
	CUBLAS(call, cublasSetStream, handle, stream->handle);
	/*
	 * cuBLAS is column-major, and sees each matrix transposed. So we ask it for b · a. PEDANTIC
	 * rules out TF32 and emulation, whatever the environment says.
	 */
	CUBLAS(call, cublasGemmStridedBatchedEx, handle, b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
		   a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, (int) n, (int) m, (int) k, &alpha, b.data,
		   type, (int) b.stride, (long long) b.batch_stride, a.data, type, (int) a.stride,
		   (long long) a.batch_stride, &beta, out, type, (int) n, (long long) (m * n),
		   (int) batches,
		   dtype == DT_f32 ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_64F_PEDANTIC,
		   CUBLAS_GEMM_DEFAULT);
	return GPU_DONE;
}
