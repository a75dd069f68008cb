/* What fitting a model and applying one ask of x. */
#pragma once

#include "core/base/tensor.h"
#include "kernels/fitting.h"
#include "kernels/products.h"

static inline const FittingKernels *
fitting_kernels(const Context *cx)
{
	return cx->host->kernels->products->fitting;
}

/* A vector with at least one element. */
bool check_sample_shape(Context *cx, const Shape *shape);

/* Refuses NaN and infinities, and names the element. `largest` bounds the magnitudes. */
bool check_sample_values(Context *cx, DType dtype, const void *data, size_t count, f64 *largest);

static inline bool
check_sample(Context *cx, const Tensor *x, f64 *largest)
{
	return ((x->shape.rank == 1 && x->count > 0) || check_sample_shape(cx, &x->shape)) &&
		   check_sample_values(cx, x->dtype, x->data, x->count, largest);
}
