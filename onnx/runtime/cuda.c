/*
 * ONNX Runtime's CUDA provider.
 *
 * The provider's own memory limit holds for one session. So the environment gets an arena on the
 * device, with tensor.gpu_memory as its limit, and every session takes that in place of its own.
 */
#include "onnx/runtime/cuda.h"

#include "core/base/signals.h"
#include "core/offload/gpu.h"

#define PROVIDER "CUDAExecutionProvider"

/* NULL unless the environment has an arena on a device. */
static OrtMemoryInfo *arena_memory;
static int arena_device;
static size_t arena_limit;

static bool
has_provider(void)
{
	char **providers = NULL;
	int count = 0;
	bool is_found = false;

	IGNORE_ORT(ort->GetAvailableProviders(&providers, &count));
	for (int i = 0; i < count; i++)
		is_found |= strcmp(providers[i], PROVIDER) == 0;
	IGNORE_ORT(ort->ReleaseAvailableProviders(providers, count));
	return is_found;
}

bool
cuda_is_wanted(const Host *host)
{
	/* A connection loads one library, so it asks once. */
	static int has_cuda = -1;

	TRY(host->gpu != NULL);
	if (has_cuda < 0)
		has_cuda = has_provider();
	return has_cuda != 0;
}

static OrtStatus *
share_arena(const Gpu *gpu)
{
	/*
	 * A region is as large as its request, since regions that double could strand half the limit.
	 */
	const char *const keys[] = {"max_mem", "arena_extend_strategy"};
	const size_t values[] = {gpu->budget, 1};
	OrtMemoryInfo *memory = NULL;
	OrtArenaCfg *arena = NULL;

	if (arena_memory != NULL && arena_device == gpu->device && arena_limit == gpu->budget)
		return NULL;
	if (arena_memory != NULL)
	{
		IGNORE_ORT(ort->UnregisterAllocator(ort_environment, arena_memory));
		ort->ReleaseMemoryInfo(arena_memory);
		arena_memory = NULL;
	}

	OrtStatus *failure =
		ort->CreateMemoryInfo("Cuda", OrtArenaAllocator, gpu->device, OrtMemTypeDefault, &memory);

	if (failure == NULL)
		failure = ort->CreateArenaCfgV2(keys, values, lengthof(keys), &arena);
	if (failure == NULL)
		failure = ort->CreateAndRegisterAllocatorV2(ort_environment, PROVIDER, memory, arena, NULL,
													NULL, 0);
	ort->ReleaseArenaCfg(arena);
	if (failure != NULL)
	{
		ort->ReleaseMemoryInfo(memory);
		return failure;
	}
	arena_memory = memory;
	arena_device = gpu->device;
	arena_limit = gpu->budget;
	return NULL;
}

static OrtStatus *
append_provider(const Gpu *gpu, OrtSessionOptions *options)
{
	char device[16];
	char limit[24];
	/* TF32 would round the factors of a float32 product to 11 bits. */
	const char *const keys[] = {"device_id", "gpu_mem_limit", "use_tf32", "cudnn_conv_algo_search"};
	const char *const values[] = {device, limit, "0", "HEURISTIC"};
	OrtCUDAProviderOptionsV2 *cuda = NULL;
	OrtStatus *failure = ort->CreateCUDAProviderOptions(&cuda);

	if (failure != NULL)
		return failure;
	snprintf(device, sizeof(device), "%d", gpu->device);
	snprintf(limit, sizeof(limit), "%zu", gpu->budget);
	failure = ort->UpdateCUDAProviderOptions(cuda, keys, values, lengthof(keys));
	if (failure == NULL)
		failure = ort->SessionOptionsAppendExecutionProvider_CUDA_V2(options, cuda);
	ort->ReleaseCUDAProviderOptions(cuda);
	return failure;
}

bool
cuda_add_provider(Context *cx, OrtSessionOptions *options)
{
	/* CUDA starts threads, which must not take the backend's signals. */
	sigset_t signals = signals_block();
	OrtStatus *failure = append_provider(cx->host->gpu, options);

	if (failure == NULL)
		failure = share_arena(cx->host->gpu);
	signals_restore(&signals);
	return failure == NULL || runtime_fail(cx, failure, STATUS_UNAVAILABLE,
										   "could not start ONNX Runtime's CUDA provider");
}
