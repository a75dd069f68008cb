/* The distance between two tensors, computed in float64. */
#pragma once

#include "core/base/operand.h"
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

/* Gives the same bits with the operands swapped, and whether or not they are cached. */
bool distance_between(Context *cx, Metric metric, const Operand *a, const Operand *b,
					  KnownQuery *known, f64 *distance);
