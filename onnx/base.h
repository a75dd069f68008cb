/* What every part of tensor_onnx needs: its settings and counters, and the way to tensor.so. */
#pragma once

#include "pg/storage/fetch.h"

typedef struct OnnxCounters
{
	int64 loads;
	int64 runs;
} OnnxCounters;

extern OnnxCounters counters;
extern char *library_path;
/* Both in kB. */
extern int model_memory;
extern int run_memory;

/* The backend's Host, which lives in tensor.so. */
extern const Host *tensor_host;

#define BEGIN_ONNX_CALL(cx) \
	Context cx##_storage;   \
	Context *const cx = (context_start(&cx##_storage, tensor_host), &cx##_storage)

/* For a step of a batch that has failed. Its rows can be left undone, but an interrupt cannot. */
static inline void
raise_if_interrupted(Context *cx)
{
	if (cx->error.status == STATUS_INTERRUPTED)
		raise_error(cx);
}
