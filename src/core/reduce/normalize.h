/* Functions that rescale each line by its own statistics. They give floats. */
#pragma once

#include "core/base/tensor.h"

typedef enum Normalization
{
	NORMALIZE_L2,
	NORMALIZE_LAYER,
	NORMALIZE_SOFTMAX,
	NORMALIZE_LOG_SOFTMAX
} Normalization;

/* Only NORMALIZE_LAYER uses `eps`. */
bool tensor_normalize(Context *cx, const Tensor *source, Normalization kind, i32 axis, f64 eps,
					  Tensor *result);
