/* Distances between the rows of matrices. A vector counts as one row. */
#pragma once

#include "core/graph/operator.h"
#include "core/ops/distance/measure.h"

/* In any letter case. */
bool metric_parse(Context *cx, const char *name, size_t length, Metric *metric);

/* For `infer`: the metric that a text option names. */
bool call_metric(Context *cx, const Call *call, int index, Metric if_absent, Metric *metric);

/* Checks that the rows of two tensors can be measured against each other. */
bool measurement_of_rows(Context *cx, Metric metric, const Tensor *a, const Tensor *b,
						 Measurement *measurement);

/* These two are for a matrix or a vector. */
static inline size_t
row_count_of(const Tensor *rows)
{
	return rows->shape.rank == 2 ? (size_t) rows->shape.lengths[0] : 1;
}

static inline Vector
row_of(const Tensor *rows, size_t row)
{
	ASSERT((rows->shape.rank == 1 || rows->shape.rank == 2) && row <= row_count_of(rows));
	return (Vector){rows->dtype,
					tensor_at(rows, row * (size_t) rows->shape.lengths[rows->shape.rank - 1])};
}

/* An axis for the rows of `a` and one for those of `b`. A vector gets none. */
Shape pairwise_shape(const Tensor *a, const Tensor *b);

/* An inner product is negated. */
bool distance_pairwise(Context *cx, Metric metric, const Tensor *a, const Tensor *b,
					   Tensor *result);
