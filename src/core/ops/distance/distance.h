/* The distance between two tensors, computed in float64. */
#pragma once

#include "core/graph/operator.h"
#include "kernels/distances.h"

/* What has been worked out about the operand that has this identity. It starts as zeros. */
typedef struct KnownQuery
{
	u64 identity;
	f64 squares;
	/* The 8-bit dtypes that it has been tried in, and those of them that hold it exactly. */
	DTypeSet tried;
	DTypeSet fits;
} KnownQuery;

/*
 * What the operators of the metrics compute, for a caller that has no graph. An inner product is
 * not negated. The bits are the same with the operands swapped, and whether or not they are cached.
 */
bool distance_between(Context *cx, Metric metric, const Operand *a, const Operand *b,
					  KnownQuery *known, f64 *distance);

/* Requires two tensors of one shape, and makes the result a float64 number. */
bool distance_infer(Context *cx, const Call *call, Operand *result);

#define DISTANCE_FIELDS(label)                         \
	.name = #label, .kind = OPERATOR_OTHER, .cost = 2, \
	PARAMETERS(PARAMETER(a, TENSOR), PARAMETER(b, TENSOR))

/* The operator of a distance. `measure` writes one float64 to its result's data. */
#define DISTANCE(label, measure) \
	OPERATOR(label) = {DISTANCE_FIELDS(label), .infer = distance_infer, .run = (measure)}
