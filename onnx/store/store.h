/* The table of models, onnx_model_store. It lies in the schema of the calling function. */
#pragma once

#include "onnx/store/model.h"

typedef enum Pooling
{
	POOLING_MEAN,
	POOLING_CLS
} Pooling;

/* What a call needs of a model's row. */
typedef struct StoredModel
{
	Digest digest;
	Pooling pooling;
	bool is_batchable;
	/* 0 for none. */
	int max_tokens;
} StoredModel;

/*
 * Reads a row with the active snapshot. It is an error if there is none, or the user may not run
 * the model. With `must_load`, the model is in the cache afterwards.
 */
StoredModel store_find(const FmgrInfo *caller, Datum name, bool must_load);

/* The table's name for a query. */
const char *store_name(const FmgrInfo *caller);
Oid store_oid(const FmgrInfo *caller);
Digest digest_of_datum(Datum digest);

__attribute__((noreturn)) void report_unknown_model(Datum name);
__attribute__((noreturn)) void report_outdated_extension(void);
