/*
 * A stand-in for a build of ONNX Runtime with the CUDA provider. It is the library that the
 * variable REAL_ONNXRUNTIME names, but lists that provider. Adding it does nothing for device 0,
 * and fails for any other. What it is asked goes to the server's log.
 */
#include <dlfcn.h>
#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static OrtApi api;
static OrtApiBase base;
static const OrtApiBase *real_base;
static const OrtApi *real;
static int has_device;
static size_t arena_limit;

static OrtStatus *
list_providers(char ***providers, int *count)
{
	static char *names[] = {"CUDAExecutionProvider", "CPUExecutionProvider"};

	*providers = names;
	*count = 2;
	return NULL;
}

static OrtStatus *
release_providers(char **providers, int count)
{
	return NULL;
}

static OrtStatus *
create_cuda_options(OrtCUDAProviderOptionsV2 **cuda)
{
	*cuda = NULL;
	return NULL;
}

static OrtStatus *
update_cuda_options(OrtCUDAProviderOptionsV2 *cuda, const char *const *keys,
					const char *const *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		(void) fprintf(stderr, "stand-in: %s=%s\n", keys[i], values[i]);
		if (strcmp(keys[i], "device_id") == 0)
			has_device = strcmp(values[i], "0") == 0;
	}
	return NULL;
}

static void
release_cuda_options(OrtCUDAProviderOptionsV2 *cuda)
{
}

static OrtStatus *
add_cuda(OrtSessionOptions *options, const OrtCUDAProviderOptionsV2 *cuda)
{
	int has_entry = 0;

	real->ReleaseStatus(
		real->HasSessionConfigEntry(options, "session.use_env_allocators", &has_entry));
	(void) fprintf(stderr, "stand-in: a session with %s arenas\n",
				   has_entry ? "shared" : "its own");
	return has_device ? NULL : real->CreateStatus(ORT_FAIL, "no such device");
}

static OrtStatus *
create_arena(const char *const *keys, const size_t *values, size_t count, OrtArenaCfg **arena)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(keys[i], "max_mem") == 0)
			arena_limit = values[i];
	return real->CreateArenaCfgV2(keys, values, count, arena);
}

static OrtStatus *
register_arena(OrtEnv *environment, const char *provider, const OrtMemoryInfo *memory,
			   const OrtArenaCfg *arena, const char *const *keys, const char *const *values,
			   size_t count)
{
	(void) fprintf(stderr, "stand-in: an arena of %zu bytes for %s\n", arena_limit, provider);
	return NULL;
}

static const OrtApi *
get_api(uint32_t version)
{
	real = real_base->GetApi(ORT_API_VERSION);
	api = *real;
	api.GetAvailableProviders = list_providers;
	api.ReleaseAvailableProviders = release_providers;
	api.CreateCUDAProviderOptions = create_cuda_options;
	api.UpdateCUDAProviderOptions = update_cuda_options;
	api.ReleaseCUDAProviderOptions = release_cuda_options;
	api.SessionOptionsAppendExecutionProvider_CUDA_V2 = add_cuda;
	api.CreateArenaCfgV2 = create_arena;
	api.CreateAndRegisterAllocatorV2 = register_arena;
	return &api;
}

const OrtApiBase *
OrtGetApiBase(void)
{
	const OrtApiBase *(*get_real_base)(void) =
		dlsym(dlopen(getenv("REAL_ONNXRUNTIME"), RTLD_NOW), "OrtGetApiBase");

	real_base = get_real_base();
	base = (OrtApiBase){get_api, real_base->GetVersionString};
	return &base;
}
