/* Running sums, running products and differences along an axis. */
#pragma once

#include "core/base/tensor.h"

bool tensor_cumulate(Context *cx, const Tensor *source, i32 axis, bool product, Tensor *result);
bool tensor_diff(Context *cx, const Tensor *source, i32 axis, Tensor *result);
