/* Weights times one vector, the product that a query computes for each of its rows. */
#pragma once

#include "core/executor/product.h"

struct RowsAhead;

/* Whether layer_multiply() takes these operands of a product with that dtype. */
static inline bool
is_layer(const Tensor *weights, const Tensor *vector, DType dtype)
{
	return weights->shape.rank == 2 && vector->shape.rank == 1 &&
		   (dtype == DT_f32 || dtype == DT_f64) && weights->dtype == dtype &&
		   vector->dtype == dtype && weights->count > 0 &&
		   tensor_bytes(weights) <= MAX_CACHED_WEIGHTS;
}

/* Gives the bits that product_run() would. `*ahead`, made in `pool`, lasts between calls. */
bool layer_multiply(Context *cx, const Operand *weights, const Tensor *vector, void *pool,
					struct RowsAhead **ahead, void *out);
