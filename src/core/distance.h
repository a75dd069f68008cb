/* Distances between tensors, and between the rows of matrices. All are computed in float64. */
#pragma once

#include "core/operand.h"
#include "kernels/distances.h"

/* The sum of squares of the operand whose Memo has this identity. It starts as zeros. */
typedef struct KnownSquares
{
	u64 identity;
	f64 squares;
} KnownSquares;

/* The metrics that pairwise_distance() takes, in any letter case. */
bool metric_parse(Context *cx, const char *name, size_t length, Metric *metric);

/* Gives the same bits with the operands swapped, and whether or not they have Memos. */
bool distance_between(Context *cx, Metric metric, const Operand *a, const Operand *b,
					  KnownSquares *known, f64 *distance);

/* These take matrices, or a vector as one row. */
bool distance_pairwise(Context *cx, Metric metric, const Tensor *a, const Tensor *b,
					   Tensor *result);
bool distance_maxsim(Context *cx, const Tensor *query, const Tensor *document, f64 *score);
