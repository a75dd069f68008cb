/* ONNX Runtime itself: loading it, its memory, and its errors. */
#pragma once

#include "onnx/base.h"

#include <onnxruntime_c_api.h>

/* These are set by runtime_start(). */
extern const OrtApi *ort;
extern const char *ort_version;
extern OrtEnv *ort_environment;
extern OrtMemoryInfo *ort_cpu_memory;

/*
 * Loads the library if need be, and applies the memory settings to the sessions made from now on.
 */
void runtime_start(void);

/* Frees a failed status, and sets the error. Lack of memory overrides `status` and `message`. */
bool runtime_fail(Context *cx, OrtStatus *failure, Status status, const char *message);

/* For calls that fail only for lack of memory. */
#define TRY_ORT(call)                                                              \
	do                                                                             \
	{                                                                              \
		OrtStatus *failure_ = (call);                                              \
                                                                                   \
		if (unlikely(failure_ != NULL))                                            \
			return runtime_fail(cx, failure_, STATUS_NONE, "ONNX Runtime failed"); \
	} while (0)

/* For calls that cannot fail. */
#define IGNORE_ORT(call) ort->ReleaseStatus(call)
