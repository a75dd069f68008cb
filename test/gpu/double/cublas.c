/* A stand-in for what is used of cuBLAS: column-major, queued, and strict about ranges. */
#include "gpu/double/double.h"

#include <cublas_v2.h>
#include <stdlib.h>

struct cublasContext
{
	cudaStream_t stream;
};

/* Element (row, column) of matrix `batch` is at batch * step + row * down + column * across. */
typedef struct Strided
{
	const void *data;
	size_t step;
	size_t down;
	size_t across;
} Strided;

typedef struct Gemm
{
	bool is_f32;
	size_t batches;
	size_t m;
	size_t n;
	size_t k;
	f64 alpha;
	f64 beta;
	Strided a;
	Strided b;
	Strided c;
} Gemm;

#define AT(T, matrix, row, column) \
	((T *) (matrix)                \
		 .data)[batch * (matrix).step + (row) * (matrix).down + (column) * (matrix).across]
#define MULTIPLY(T)                                                               \
	for (size_t batch = 0; batch < gemm.batches; batch++)                         \
		for (size_t j = 0; j < gemm.n; j++)                                       \
			for (size_t i = 0; i < gemm.m; i++)                                   \
			{                                                                     \
				f64 sum = 0;                                                      \
                                                                                  \
				for (size_t p = 0; p < gemm.k; p++)                               \
					sum += (f64) AT(T, gemm.a, i, p) * AT(T, gemm.b, p, j);       \
				AT(T, gemm.c, i, j) =                                             \
					(T) (gemm.alpha * sum +                                       \
						 (gemm.beta != 0 ? gemm.beta * AT(T, gemm.c, i, j) : 0)); \
			}

/* The ranges were checked when it was queued. */
static __attribute__((no_sanitize("address", "undefined"))) void
run_gemm(const void *argument)
{
	const Gemm gemm = *(const Gemm *) argument;

	if (gemm.is_f32)
	{
		MULTIPLY(f32)
	}
	else
	{
		MULTIPLY(f64)
	}
}

static Strided
checked(const Gemm *gemm, const void *data, cublasOperation_t operation, int leading,
		long long step, size_t rows, size_t columns)
{
	bool plain = operation == CUBLAS_OP_N;
	Strided matrix = {data, (size_t) step, plain ? 1 : (size_t) leading,
					  plain ? (size_t) leading : 1};
	size_t last = (gemm->batches - 1) * matrix.step + (rows - 1) * matrix.down +
				  (columns - 1) * matrix.across;

	if ((size_t) leading < (plain ? rows : columns))
		double_misuse("a leading dimension is too small");
	double_check_range(data, (last + 1) * (gemm->is_f32 ? sizeof(f32) : sizeof(f64)), true);
	return matrix;
}

cublasStatus_t
cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
						   cublasOperation_t transb, int m, int n, int k, const void *alpha,
						   const void *A, cudaDataType Atype, int lda, long long strideA,
						   const void *B, cudaDataType Btype, int ldb, long long strideB,
						   const void *beta, void *C, cudaDataType Ctype, int ldc,
						   long long strideC, int batchCount, cublasComputeType_t computeType,
						   cublasGemmAlgo_t algo)
{
	Gemm gemm = {.is_f32 = Ctype == CUDA_R_32F,
				 .batches = (size_t) batchCount,
				 .m = (size_t) m,
				 .n = (size_t) n,
				 .k = (size_t) k};

	if (double_enter(cudaErrorUnknown) != cudaSuccess)
		return CUBLAS_STATUS_EXECUTION_FAILED;
	gemm.alpha = gemm.is_f32 ? *(const f32 *) alpha : *(const f64 *) alpha;
	gemm.beta = gemm.is_f32 ? *(const f32 *) beta : *(const f64 *) beta;
	gemm.a = checked(&gemm, A, transa, lda, strideA, gemm.m, gemm.k);
	gemm.b = checked(&gemm, B, transb, ldb, strideB, gemm.k, gemm.n);
	gemm.c = checked(&gemm, C, CUBLAS_OP_N, ldc, strideC, gemm.m, gemm.n);
	double_enqueue(handle->stream, run_gemm, &gemm, sizeof(gemm));
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t
cublasCreate(cublasHandle_t *handle)
{
	*handle = double_enter(cudaErrorUnknown) == cudaSuccess ? calloc(1, sizeof(**handle)) : NULL;
	return *handle != NULL ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t
cublasDestroy(cublasHandle_t handle)
{
	free(handle);
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t
cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
	handle->stream = streamId;
	return double_enter(cudaErrorUnknown) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
														 : CUBLAS_STATUS_NOT_INITIALIZED;
}

const char *
cublasGetStatusString(cublasStatus_t status)
{
	return "injected failure";
}
