/* The library's settings, and the functions that it borrows from tensor.so. */
#include "onnx/base.h"

#include "pg/functions/library.h"
#include "pg/settings.h"

#include <limits.h>

OnnxCounters counters;
char *library_path;
int model_memory;
int run_memory;
int cache_size;
const Host *tensor_host;
PGFunction tensor_output;

static const TensorLibrary *borrowed;

void
open_datum(Context *cx, Datum datum, Tensor *tensor)
{
	borrowed->open_datum(cx, datum, tensor);
}

Datum
tensor_datum(Context *cx, const Tensor *tensor)
{
	return borrowed->tensor_datum(cx, tensor);
}

const Host *
gpu_host(void)
{
	return borrowed->gpu_host();
}

void
raise_error(Context *cx)
{
	borrowed->raise_error(cx);
	pg_unreachable();
}

void
base_start(void)
{
	borrowed = (const TensorLibrary *) load_external_function("$libdir/tensor", "tensor_library",
															  true, NULL);
	if (strcmp(borrowed->version, TENSOR_VERSION) != 0)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("tensor_onnx %s cannot work with tensor %s", TENSOR_VERSION,
							   borrowed->version),
						errhint("Install the same version of both, and reconnect.")));
	tensor_host = borrowed->host;
	tensor_output = (PGFunction) load_external_function("$libdir/tensor", "tensor_out", true, NULL);

	DefineCustomStringVariable("tensor_onnx.library", "Sets the path of ONNX Runtime's library.",
							   "A connection loads it once, when it first needs a model.",
							   &library_path, "libonnxruntime.so.1", PGC_SUSET, SETTING_FLAGS, NULL,
							   NULL, NULL);
	DefineCustomIntVariable("tensor_onnx.model_memory",
							"Sets the memory for the models that a connection keeps loaded.", NULL,
							&model_memory, 1024 * 1024, 1024, MAX_KILOBYTES, PGC_SUSET,
							SETTING_FLAGS | GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable("tensor_onnx.run_memory",
							"Sets the further memory for the tensors of a running model.", NULL,
							&run_memory, 1024 * 1024, 32 * 1024, MAX_KILOBYTES, PGC_SUSET,
							SETTING_FLAGS | GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"tensor_onnx.cache_size",
		"Sets the disk space for the files through which connections share models.", NULL,
		&cache_size, 4 * 1024 * 1024, 0, MAX_KILOBYTES, PGC_SUSET, SETTING_FLAGS | GUC_UNIT_KB,
		NULL, NULL, NULL);
}
