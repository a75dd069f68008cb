/* Resampling one axis through a filter that widens as the axis shrinks, as Pillow does. */
#pragma once

#include "core/base/tensor.h"

typedef enum Filter
{
	FILTER_TRIANGLE,
	FILTER_CUBIC
} Filter;

/*
 * Replaces `tensor` by a new one in which the axis has this length. It must not be empty, and its
 * dtype is uint8, float32 or float64.
 */
bool antialias_axis(Context *cx, Tensor *tensor, int axis, i32 length, Filter filter);
