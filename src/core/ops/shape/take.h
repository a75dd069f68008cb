/* What other operators share with those that take indices. */
#pragma once

#include "core/base/tensor.h"

/* Refuses a dtype that is not an integer's, unless there are no elements; `what` names them. */
bool require_integers(Context *cx, const Tensor *tensor, const char *what);

/* Checks that each index lies in [lowest, length), and counts it from the start. */
bool resolve_indices(Context *cx, const Tensor *indices, int axis, i32 lowest, i32 length,
					 i32 **positions);

/* The shape `source`, with the axes of `inserted` in place of `axis`. */
bool replace_axis(Context *cx, const Shape *source, int axis, const Shape *inserted, Shape *result);
