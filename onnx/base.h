/* What every part of tensor_onnx needs: its settings and counters, and the way to tensor.so. */
#pragma once

#include "pg/gpu.h"
#include "pg/gpu_mark.h"
#include "pg/storage/fetch.h"

typedef struct OnnxCounters
{
	int64 loads;
	int64 runs;
} OnnxCounters;

extern OnnxCounters counters;
extern char *library_path;
/* These are in kB. */
extern int model_memory;
extern int run_memory;
extern int cache_size;

/* The backend's Host, which lives in tensor.so. */
extern const Host *tensor_host;
/* The output function of the type tensor, by which that type can be known. */
extern PGFunction tensor_output;

void base_start(void);

#define BEGIN_ONNX_CALL(cx) BEGIN_CALL_ON(cx, tensor_host)

/* The Host on which a call's model is loaded, and so runs. */
static inline const Host *
host_of_call(const FmgrInfo *call)
{
	return call_has_gpu_mark(call->fn_expr) ? gpu_host() : tensor_host;
}

/* As open_datum(), but a copy stays in the current memory context. Returns the copy's size. */
static inline size_t
open_kept_tensor(Context *cx, Datum datum, Tensor *tensor)
{
	open_datum(cx, datum, tensor);
	context_keep(cx, tensor->stored);
	return PointerGetDatum(tensor->stored) != datum ? tensor_bytes(tensor) : 0;
}

/* For work that has failed and can be done another way. An interrupt cannot be passed over. */
static inline void
raise_if_interrupted(Context *cx)
{
	if (cx->error.status == STATUS_INTERRUPTED)
		raise_error(cx);
}
