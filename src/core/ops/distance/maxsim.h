/* The late-interaction score of a query and a document, each a matrix or a vector. */
#pragma once

#include "core/base/tensor.h"
#include "kernels/distances.h"

/* The metric must be the inner product or the Hamming distance, which is negated. */
bool distance_maxsim(Context *cx, Metric metric, const Tensor *query, const Tensor *document,
					 f64 *score);
