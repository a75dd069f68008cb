/* A model that is ready to run. */
#pragma once

#include "onnx/runtime/session.h"
#include "onnx/store/digest.h"
#include "onnx/text/tokenizer.h"

#include "lib/ilist.h"

#define TRIED_SHAPES 32

typedef struct Model
{
	Session session;
	/* NULL if it has none. */
	Tokenizer *tokenizer;
	/* As separation_prove() has it. */
	bool keeps_rows_apart;
	/* Hashes of the latest shapes on which a row alone has given an output with a batch axis. */
	uint64 tried_shapes[TRIED_SHAPES];
	uint32 tried_count;
	/* Deleting this frees all of the model. */
	MemoryContext memory;
	/* The memory that it takes, with the weights that it shares. */
	size_t bytes;

	/* For the cache. */
	const char *name;
	Digest digest;
	/* Under auto, its session may be on the CPU even so. */
	bool is_for_gpu;
	dlist_node link;
} Model;

typedef struct ModelSource
{
	const char *name;
	/* Both are bytea, and are fetched only if need be. `tokenizer` may be 0. */
	Datum file;
	Datum tokenizer;
	/* NULL for a model that is not stored yet, which then shares no files. */
	const Digest *digest;
} ModelSource;

/* The model's memory is a child of the current context. */
Model *model_load(const Host *host, const ModelSource *source);
