/* Checking and adapting a model's file before ONNX Runtime sees it. This needs no server. */
#pragma once

#include "core/base/context.h"

typedef struct Bytes
{
	const u8 *data;
	size_t size;
} Bytes;

typedef struct ModelFile
{
	/* What to load: the file itself, or a copy without ZipMap that the Context holds. */
	Bytes bytes;
	/* Whether an operator makes one row's result depend on the other rows of its batch. */
	bool mixes_rows;
} ModelFile;

/* Refuses a malformed file, and a model that would read other files. */
bool model_file_prepare(Context *cx, Bytes file, ModelFile *result);
