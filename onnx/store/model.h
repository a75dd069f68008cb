/* A model that is ready to run. */
#pragma once

#include "onnx/runtime/session.h"
#include "onnx/text/tokenizer.h"

#include "lib/ilist.h"

/* Identifies the contents of a model's file and its tokenizer's. */
typedef struct Digest
{
	u8 bytes[32];
} Digest;

typedef struct Model
{
	Session session;
	/* NULL if it has none. */
	Tokenizer *tokenizer;
	bool mixes_rows;
	/* Deleting this frees all of the model. */
	MemoryContext memory;
	/* The memory that loading it took. */
	size_t bytes;

	/* For the cache. */
	const char *name;
	Digest digest;
	dlist_node link;
} Model;

/* The model's memory is a child of the current context. `tokenizer` may be NULL. */
Model *model_load(const char *name, const bytea *file, const bytea *tokenizer);
