/* Checking and adapting a model's file before ONNX Runtime sees it. This needs no server. */
#pragma once

#include "onnx/runtime/protobuf.h"

typedef struct ModelFile
{
	/* What to load: the file itself, or a copy without ZipMap that the Context holds. */
	Bytes bytes;
	/* How much of the file is weights and other tensors. */
	size_t tensor_bytes;
} ModelFile;

/* Refuses a malformed file, and a model that would read other files. */
bool model_file_prepare(Context *cx, Bytes file, ModelFile *result);
