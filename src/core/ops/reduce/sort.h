/* top_k has two results, so it is a plain function and not an operator. */
#pragma once

#include "core/base/tensor.h"

/* It is stable, puts NaN last, and takes linear time. */
bool tensor_top_k(Context *cx, const Tensor *source, i32 k, i32 axis, Tensor *scores,
				  Tensor *indices);
