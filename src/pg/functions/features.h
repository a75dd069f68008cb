/*
 * The functions that make a feature vector from a row's columns. They report a bad row in the
 * Context and do not raise, so the batch node can call them ahead without a subtransaction.
 */
#pragma once

#include "pg/call.h"

#include "nodes/pg_list.h"

typedef struct FeatureFunction
{
	/* Sets `fcinfo->isnull` if the result is NULL. */
	bool (*compute)(Context *cx, FunctionCallInfo fcinfo, Tensor *result);
	/* Whether, for these argument expressions, it calls nothing that could raise. NULL means yes.
	 */
	bool (*never_raises)(List *arguments);
} FeatureFunction;

extern const FeatureFunction feature_join;
extern const FeatureFunction feature_one_hot;
extern const FeatureFunction feature_multi_hot;
extern const FeatureFunction feature_hashed;

/* The whole of an ordinary call. */
static inline Datum
call_feature_function(FunctionCallInfo fcinfo, const FeatureFunction *function)
{
	BEGIN_CALL(cx);
	Tensor result;

	CHECK(function->compute(cx, fcinfo, &result));
	return fcinfo->isnull ? end_call(cx, 0) : tensor_result(cx, &result);
}
