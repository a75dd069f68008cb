/* Indexing by a tensor of positions or by a mask. Axes are in [0, rank). */
#pragma once

#include "core/base/tensor.h"

bool take_indices(Context *cx, const Tensor *source, const Tensor *indices, int axis,
				  Tensor *result);
bool take_along_axis(Context *cx, const Tensor *source, const Tensor *indices, int axis,
					 Tensor *result);
bool take_masked(Context *cx, const Tensor *source, const Tensor *mask, int axis, Tensor *result);
bool one_hot(Context *cx, const Tensor *indices, i32 depth, DType dtype, Tensor *result);

/* Refuses a dtype that is not an integer's, unless there are no elements; `what` names them. */
bool require_integers(Context *cx, const Tensor *tensor, const char *what);
