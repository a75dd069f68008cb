/* What keeps a product of integers exact. */
#pragma once

#include "core/executor/tiles.h"

/* The narrowest float in which every partial sum is exact, or int64 if there is none. */
bool exact_dtype(Context *cx, const Tensor *a, const Tensor *b, size_t depth, DType *computed);

/* For products that no float can hold: 128-bit sums, checked. */
bool exact_multiply(const ProductJob *job);
