/*
 * Decompositions of a matrix or a batch of them. `limit` is tensor.lapack_limit, and `parts` gets
 * the factors in the order of the SQL function's columns.
 */
#pragma once

#include "core/base/tensor.h"

#define MAX_PARTS 3

bool decompose_cholesky(Context *cx, int limit, const Tensor *a, Tensor *lower);
bool decompose_qr(Context *cx, int limit, const Tensor *a, Tensor *parts);
bool decompose_svd(Context *cx, int limit, const Tensor *a, Tensor *parts);
bool decompose_eigh(Context *cx, int limit, const Tensor *a, Tensor *parts);
