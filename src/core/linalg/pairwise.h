/* Distances between the rows of matrices. A vector counts as one row. */
#pragma once

#include "core/base/tensor.h"
#include "kernels/distances.h"

/* The metrics that pairwise_distance() takes, in any letter case. */
bool metric_parse(Context *cx, const char *name, size_t length, Metric *metric);

bool distance_pairwise(Context *cx, Metric metric, const Tensor *a, const Tensor *b,
					   Tensor *result);
bool distance_maxsim(Context *cx, const Tensor *query, const Tensor *document, f64 *score);
