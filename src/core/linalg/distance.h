/* The distance between two tensors, computed in float64. */
#pragma once

#include "core/base/operand.h"
#include "kernels/distances.h"

/* The sum of squares of the operand that has this identity. It starts as zeros. */
typedef struct KnownSquares
{
	u64 identity;
	f64 squares;
} KnownSquares;

/* Gives the same bits with the operands swapped, and whether or not they are cached. */
bool distance_between(Context *cx, Metric metric, const Operand *a, const Operand *b,
					  KnownSquares *known, f64 *distance);
