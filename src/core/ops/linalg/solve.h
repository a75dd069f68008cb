/* Linear systems, inverses and determinants. `limit` is tensor.lapack_limit. */
#pragma once

#include "core/base/tensor.h"

bool solve_square(Context *cx, int limit, const Tensor *a, const Tensor *b, Tensor *result);
bool solve_least_squares(Context *cx, int limit, const Tensor *a, const Tensor *b, Tensor *result);
bool solve_inverse(Context *cx, int limit, const Tensor *a, Tensor *result);
bool solve_determinant(Context *cx, int limit, const Tensor *a, f64 *determinant);
