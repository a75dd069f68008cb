/* Having ONNX Runtime load a model, or save one in the form that it runs. */
#pragma once

#include "onnx/runtime/protobuf.h"
#include "onnx/runtime/runtime.h"

#define CANNOT_LOAD "could not load the ONNX model"

/* The file must have been through model_file_prepare(). */
bool load_from_memory(Context *cx, Bytes file, OrtSession **handle, bool *is_on_gpu);

/*
 * Writes the model as optimised for this processor. Its weights go into the file `weights_name`
 * beside it, and those of matrix products are packed for the kernels.
 */
bool load_and_save(Context *cx, Bytes file, const char *path, const char *weights_name);
/* The session maps the weights, so that all processes share their pages. It runs on the CPU. */
bool load_saved(Context *cx, const char *path, OrtSession **handle);
