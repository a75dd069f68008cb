/* Sorting and selecting along an axis. Both are stable, put NaN last, and take linear time. */
#pragma once

#include "core/base/tensor.h"

bool tensor_sort(Context *cx, const Tensor *source, i32 axis, bool descending, Tensor *result);
bool tensor_argsort(Context *cx, const Tensor *source, i32 axis, bool descending, Tensor *result);
bool tensor_top_k(Context *cx, const Tensor *source, i32 k, i32 axis, Tensor *scores,
				  Tensor *indices);
