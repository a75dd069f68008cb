/* Making the feature vectors of a batch of rows, one row after another. */
#include "pg/batch/features.h"

#include "pg/catalog.h"
#include "pg/functions/features.h"
#include "pg/recognise.h"

static const FeatureFunction *
function_of_symbol(const char *symbol)
{
	static const struct
	{
		const char *symbol;
		const FeatureFunction *function;
	} known[] = {{"tensor_features", &feature_join},
				 {"tensor_encode_one_hot", &feature_one_hot},
				 {"tensor_encode_multi_hot", &feature_multi_hot},
				 {"tensor_encode_hashed", &feature_hashed}};

	for (int i = 0; i < COUNT_OF(known); i++)
		if (strcmp(symbol, known[i].symbol) == 0)
			return known[i].function;
	return NULL;
}

bool
is_feature_symbol(const char *symbol)
{
	return function_of_symbol(symbol) != NULL;
}

bool
is_feature_call(Node *node)
{
	const FeatureFunction *function = function_of_symbol(function_symbol(function_of(node)));

	return function != NULL &&
		   (function->never_raises == NULL || function->never_raises(arguments_of(node)));
}

void
batch_features(Batch *batch)
{
	BEGIN_CALL(cx);
	FunctionCallInfo fcinfo = batch->fcinfo;
	const FeatureFunction *function = function_of_symbol(function_symbol(fcinfo->flinfo->fn_oid));
	size_t bytes = 0;

	/* The call that takes these vectors decides the size of a batch. */
	batch->wanted_rows = 1;
	for (int row = 0; row < batch->rows && bytes < batch->memory_limit; row++)
	{
		Tensor result;

		for (int i = 0; i < fcinfo->nargs; i++)
			fcinfo->args[i] = batch_argument(batch, i, row);
		fcinfo->isnull = false;
		CHECK(context_continue(cx));
		batch->is_done[row] = function->compute(cx, fcinfo, &result);
		CHECK(batch->is_done[row] || cx->error.status != STATUS_INTERRUPTED);
		batch->results[row] = (NullableDatum){0, true};
		if (batch->is_done[row] && !fcinfo->isnull)
		{
			batch->results[row] = (NullableDatum){tensor_datum(cx, &result), false};
			bytes += HEADER_BYTES(1) + tensor_bytes(&result);
			batch->row_bytes = Max(batch->row_bytes, HEADER_BYTES(1) + tensor_bytes(&result));
		}
		context_release(cx, 0);
	}
}
