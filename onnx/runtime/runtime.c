/* ONNX Runtime itself: loading it, its memory, and its errors. */
#include "onnx/runtime/runtime.h"

#include "core/base/signals.h"

#include <dlfcn.h>

/* Asking for no more than we use lets a build work with libraries older than its header. */
#define API_VERSION Min(ORT_API_VERSION, 22)

/* The first region of the arena is kept from run to run. The others are freed after each. */
#define ARENA_KEPT_BYTES ((size_t) 32 << 20)

const OrtApi *ort;
const char *ort_version;
OrtEnv *ort_environment;
OrtMemoryInfo *ort_cpu_memory;

/* Errors come back as statuses too, and warnings are for a model's author. */
static void
discard_log(void *argument, OrtLoggingLevel severity, const char *category, const char *logger,
			const char *location, const char *message)
{
}

static __attribute__((noreturn)) void
report_unavailable(const char *detail)
{
	ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("could not load ONNX Runtime"), errdetail_internal("%s", detail),
					errhint("Install it with scripts/fetch-onnxruntime from tensor's sources, or "
							"set tensor_onnx.library to the path of libonnxruntime.so.")));
}

static void
load_library(void)
{
	/* Microsoft's builds would otherwise start threads that upload usage data. */
	if (setenv("ORT_DISABLE_TELEMETRY", "1", true) != 0)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));

	sigset_t signals = signals_block();
	void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);

	signals_restore(&signals);

	const OrtApiBase *(*get_base)(void) = library != NULL ? dlsym(library, "OrtGetApiBase") : NULL;

	if (get_base == NULL)
		report_unavailable(pstrdup(dlerror()));
	ort_version = get_base()->GetVersionString();
	ort = get_base()->GetApi(API_VERSION);
	if (ort == NULL)
		report_unavailable(psprintf("The library is version %s, and 1.%d or later is needed.",
									ort_version, API_VERSION));
}

static bool
create_environment(Context *cx)
{
	if (ort_cpu_memory == NULL)
		TRY_ORT(ort->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &ort_cpu_memory));
	TRY_ORT(ort->CreateEnvWithCustomLogger(discard_log, NULL, ORT_LOGGING_LEVEL_FATAL, "tensor",
										   &ort_environment));
	TRY_ORT(ort->DisableTelemetryEvents(ort_environment));
	return true;
}

/* All sessions share one arena, which holds their weights and the tensors of a run. */
static bool
limit_arena(Context *cx, size_t limit)
{
	static size_t present_limit;
	const char *const keys[] = {"max_mem", "initial_chunk_size_bytes"};
	const size_t values[] = {limit, ARENA_KEPT_BYTES};
	OrtArenaCfg *arena = NULL;

	if (limit == present_limit)
		return true;
	if (present_limit != 0)
		TRY_ORT(ort->UnregisterAllocator(ort_environment, ort_cpu_memory));
	present_limit = 0;
	TRY_ORT(ort->CreateArenaCfgV2(keys, values, lengthof(keys), &arena));

	OrtStatus *failure = ort->CreateAndRegisterAllocator(ort_environment, ort_cpu_memory, arena);

	ort->ReleaseArenaCfg(arena);
	TRY_ORT(failure);
	present_limit = limit;
	return true;
}

void
runtime_start(void)
{
	BEGIN_ONNX_CALL(cx);

	if (ort == NULL)
		load_library();
	if (ort_environment == NULL)
		CHECK(create_environment(cx));
	CHECK(limit_arena(cx, ((size_t) model_memory + (size_t) run_memory) * 1024));
}

/* A message may quote a damaged model, and must be valid in any encoding. */
static void
set_printable_detail(Context *cx, const char *message)
{
	size_t length = strlen(message);
	size_t room = sizeof(cx->error.detail) - 1;

	/* The cause comes last, after the names of ONNX Runtime's source files and functions. */
	if (length > room)
		error_detail(cx, "...%s", message + length - (room - 3));
	else
		error_detail(cx, "%s", message);
	for (char *c = cx->error.detail; *c != '\0'; c++)
		if (*c < ' ' || *c > '~')
			*c = *c == '\n' ? ' ' : '?';
}

bool
runtime_fail(Context *cx, OrtStatus *failure, Status status, const char *message)
{
	const char *cause = ort->GetErrorMessage(failure);

	/* There is no error code for these. */
	if (strstr(cause, "Available memory of") != NULL || strstr(cause, "bad_alloc") != NULL ||
		strstr(cause, "Failed to allocate memory") != NULL)
	{
		error_set(cx, STATUS_MEMORY, "out of memory in ONNX Runtime");
		error_hint(cx, "Give the model a smaller input, or raise tensor_onnx.run_memory.");
	}
	else
		error_set(cx, status, "%s", message);
	set_printable_detail(cx, cause);
	ort->ReleaseStatus(failure);
	return false;
}
