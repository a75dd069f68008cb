/* What keeps a product of integers exact. */
#pragma once

#include "core/product/tiles.h"

/* The narrowest float in which every partial sum is exact, or int64 if there is none. */
bool exact_dtype(Context *cx, const Tensor *a, const Tensor *b, size_t depth, DType *computed);

/* For products that no float can hold: 128-bit sums, checked. */
bool exact_multiply(const ProductJob *job);

/* Integers or booleans that lie `step` elements apart. */
typedef struct IntegerLine
{
	const void *data;
	DType dtype;
	ptrdiff_t step;
} IntegerLine;

/* The error for a sum past int64 names `what`. `work` counts terms, to time interrupt checks. */
bool exact_dot(Context *cx, const char *what, const IntegerLine *a, const IntegerLine *b,
			   size_t count, size_t *work, i64 *out);
