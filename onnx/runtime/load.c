/* Having ONNX Runtime load a model, or save one in the form that it runs. */
#include "onnx/runtime/load.h"

#include "onnx/runtime/cuda.h"
#include "onnx/runtime/watchdog.h"

#include "core/base/signals.h"
#include "core/offload/gpu.h"

typedef struct SessionLoad
{
	/* With no file, the model is the saved one at `path`. With both, it is saved there. */
	Bytes file;
	const char *path;
	const char *weights_name;
	bool is_on_gpu;
	OrtSessionOptions *options;
	OrtSession **handle;
} SessionLoad;

#define TRY_SETTING(key, value) TRY_ORT(ort->AddSessionConfigEntry(load->options, key, value))

static bool
configure(Context *cx, const SessionLoad *load)
{
	/* With one of each, ONNX Runtime starts no thread. */
	TRY_ORT(ort->SetIntraOpNumThreads(load->options, 1));
	TRY_ORT(ort->SetInterOpNumThreads(load->options, 1));
	/* It would keep a pattern for every shape that it has ever been given. */
	TRY_ORT(ort->DisableMemPattern(load->options));
	/* The other format has not been through model_file_prepare(). */
	TRY_SETTING("session.load_model_format", "ONNX");
	TRY_SETTING("session.use_env_allocators", "1");
	/* Constants are folded outside the arena, where no limit applies. */
	TRY_SETTING("optimization.constant_folding_max_output_size_in_bytes", "67108864");
	if (load->is_on_gpu)
		return cuda_add_provider(cx, load->options);

	/* Weights get blocks of their own, which are freed with their model but pass any limit. */
	TRY_SETTING("session.use_device_allocator_for_initializers", "1");
	if (load->file.data == NULL)
		TRY_ORT(ort->SetSessionGraphOptimizationLevel(load->options, ORT_DISABLE_ALL));
	else if (load->path != NULL)
	{
		TRY_ORT(ort->SetOptimizedModelFilePath(load->options, load->path));
		TRY_SETTING("session.optimized_model_external_initializers_file_name", load->weights_name);
		TRY_SETTING("session.save_external_prepacked_constant_initializers", "1");
	}
	return true;
}

static OrtStatus *
create_session(void *argument)
{
	const SessionLoad *load = argument;
	/* CUDA starts threads, which must not take the backend's signals. */
	sigset_t signals = {0};

	if (load->file.data == NULL)
		return ort->CreateSession(ort_environment, load->path, load->options, load->handle);
	if (load->is_on_gpu)
		signals = signals_block();

	OrtStatus *failure = ort->CreateSessionFromArray(ort_environment, load->file.data,
													 load->file.size, load->options, load->handle);

	if (load->is_on_gpu)
		signals_restore(&signals);
	return failure;
}

static void
stop_load(void *argument, bool value)
{
#if ORT_API_VERSION >= 22
	IGNORE_ORT(
		ort->SessionOptionsSetLoadCancellationFlag(((SessionLoad *) argument)->options, value));
#endif
}

static bool
perform_load(Context *cx, SessionLoad *load)
{
	OrtStatus *failure = NULL;

	TRY_ORT(ort->CreateSessionOptions(&load->options));

	bool has_finished =
		configure(cx, load) &&
		watchdog_perform(cx, &(WatchedWork){create_session, stop_load, load}, &failure);

	ort->ReleaseSessionOptions(load->options);
	TRY(has_finished);
	return failure == NULL || runtime_fail(cx, failure, STATUS_BAD_BINARY, CANNOT_LOAD);
}

bool
load_from_memory(Context *cx, Bytes file, OrtSession **handle, bool *is_on_gpu)
{
	const Gpu *gpu = cx->host->gpu;

	if (cuda_is_wanted(cx->host))
	{
		*is_on_gpu =
			perform_load(cx, &(SessionLoad){.file = file, .is_on_gpu = true, .handle = handle});
		if (*is_on_gpu || gpu->forced || cx->error.status == STATUS_INTERRUPTED)
			return *is_on_gpu;
		gpu->log(cx->error.detail);
	}
	return perform_load(cx, &(SessionLoad){.file = file, .handle = handle});
}

bool
load_and_save(Context *cx, Bytes file, const char *path, const char *weights_name)
{
	OrtSession *handle = NULL;

	TRY(perform_load(cx, &(SessionLoad){file, path, weights_name, .handle = &handle}));
	ort->ReleaseSession(handle);
	return true;
}

bool
load_saved(Context *cx, const char *path, OrtSession **handle)
{
	return perform_load(cx, &(SessionLoad){.path = path, .handle = handle});
}
