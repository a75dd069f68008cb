/* What a call of a model in a query remembers from row to row. */
#pragma once

#include "onnx/store/memo.h"
#include "onnx/store/store.h"

typedef struct Site Site;

/* A model as one call sees it. `model` lasts until another model is looked up. */
typedef struct BoundModel
{
	Model *model;
	Pooling pooling;
	bool is_batchable;
	/* A text is cut to this many tokens, with the special ones. 0 if no text is cut. */
	int max_tokens;
} BoundModel;

/* Computes the result of one call. Every argument, and the result, is a varlena. */
typedef Datum RowFunction(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo);

/* The whole of a strict SQL function whose first argument names a model. */
Datum site_call(FunctionCallInfo fcinfo, RowFunction *function);

/* The site has forgotten whatever it learned under another snapshot or role. */
Site *site_of(FunctionCallInfo fcinfo);
BoundModel site_find_or_load(Site *site, Datum name);
Memo *site_memo(Site *site);
/* A copy of the last result, if the last arguments were these. Otherwise 0. */
Datum site_recall(Site *site, const NullableDatum *arguments);
void site_remember(Site *site, const NullableDatum *arguments, Datum result);
