/*
 * A stand-in for a build of ONNX Runtime with the CUDA provider. It is the library that the
 * variable REAL_ONNXRUNTIME names, but lists that provider. Adding it does nothing for device 0,
 * and fails for any other.
 */
#include <dlfcn.h>
#include <onnxruntime_c_api.h>
#include <stdlib.h>

static OrtApi api;
static OrtApiBase base;
static const OrtApiBase *real_base;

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
add_cuda(OrtSessionOptions *options, const OrtCUDAProviderOptions *cuda)
{
	return cuda->device_id == 0 ? NULL : api.CreateStatus(ORT_FAIL, "no such device");
}

static const OrtApi *
get_api(uint32_t version)
{
	api = *real_base->GetApi(ORT_API_VERSION);
	api.GetAvailableProviders = list_providers;
	api.ReleaseAvailableProviders = release_providers;
	api.SessionOptionsAppendExecutionProvider_CUDA = add_cuda;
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
