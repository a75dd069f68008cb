/* Reductions within one tensor: their dtypes, their shapes and their checks. */
#pragma once

#include "core/base/number.h"
#include "core/reduce/fold.h"

/* Those whose dtype follows an integer input's come first, and counts and positions last. */
typedef enum ReductionKind
{
	REDUCE_SUM,
	REDUCE_PROD,
	REDUCE_MEAN,
	REDUCE_MIN,
	REDUCE_MAX,
	REDUCE_QUANTILE,
	REDUCE_VAR,
	REDUCE_STD,
	REDUCE_NORM,
	REDUCE_LOGSUMEXP,
	REDUCE_ANY,
	REDUCE_ALL,
	REDUCE_NONZERO,
	REDUCE_ARGMIN,
	REDUCE_ARGMAX
} ReductionKind;

typedef struct Reduction
{
	ReductionKind kind;
	bool skip_nan;
	i32 ddof;
	/* A norm's p, or a quantile's q. */
	f64 parameter;
} Reduction;

/* Over every element. A float is not rounded to the stream's dtype; an integer must be exact. */
bool reduce_whole(Context *cx, const Stream *stream, const Reduction *reduction, f64 *result);

bool reduce_along(Context *cx, const Stream *stream, const Reduction *reduction, const Shape *axes,
				  bool keepdims, Tensor *result);

/* Sums every axis but one, and multiplies by a weak number. */
bool reduce_to_1d(Context *cx, const Stream *stream, i32 axis, const Number *scale, Tensor *result);
