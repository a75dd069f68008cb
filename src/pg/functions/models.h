/* The models that one argument of one call site has had, each read once. */
#pragma once

#include "pg/call.h"

#include "core/ops/model/model.h"

#include "nodes/nodes.h"

typedef struct OpenModel
{
	/* Its `pool` lasts as long as the model does. */
	CachedOperand cached;
	Model model;
	/* Whatever the call site has worked out from the model, in that pool. It starts as NULL. */
	void *derived;

	struct ModelSource *source;
	/* The value as it arrived: a TOAST pointer, or all of its bytes. */
	struct varlena *key;
	uint32 hash;
	struct OpenModel *next;
} OpenModel;

typedef struct ModelSource
{
	MemoryContext memory;
	bool is_literal;
	uint64 epoch;
	OpenModel *last;
	/* NULL until there is a second model. */
	OpenModel **buckets;
	int count;
} ModelSource;

bool is_model_type(Oid type);

/* `argument` is the expression that gives the values, or NULL. */
ModelSource *model_source_create(const Node *argument, MemoryContext memory);

/* The result lasts until the next fetch from this source. */
OpenModel *model_fetch(Context *cx, ModelSource *source, Datum datum);

/* For a value that is read just once. The Context holds any copy that had to be made. */
void open_model_datum(Context *cx, Datum datum, Model *model);

/* Ends the call. */
Datum model_result(Context *cx, const StoredModel *stored);
