/* What a call of a model in a query remembers from row to row. */
#pragma once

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
/* False if the model is unknown or is not loaded. */
bool site_find_loaded(Site *site, Datum name, BoundModel *bound);
/* A copy of the last result, if the last arguments were these. Otherwise 0. */
Datum site_recall(Site *site, const NullableDatum *arguments);
void site_remember(Site *site, const NullableDatum *arguments, Datum result);

/* Compares two varlenas as they are stored, so equal values may be taken for different. */
static inline bool
same_stored_value(Datum a, Datum b)
{
	const struct varlena *left = (const struct varlena *) DatumGetPointer(a);
	const struct varlena *right = (const struct varlena *) DatumGetPointer(b);

	/* A pointer into memory says nothing of what lies there now. */
	if (VARATT_IS_EXTERNAL(left) && !VARATT_IS_EXTERNAL_ONDISK(left))
		return false;
	return VARSIZE_ANY(left) == VARSIZE_ANY(right) && memcmp(left, right, VARSIZE_ANY(left)) == 0;
}
