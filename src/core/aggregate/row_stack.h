/* Rows of one shape, stacked on a new first axis as they arrive. */
#pragma once

#include "core/aggregate/row_shape.h"

/* Starts as zeros but for `pool`, which is where its data is allocated. */
typedef struct RowStack
{
	void *pool;
	DTypeSet dtypes;
	/* The rows so far, once `dtypes` has any. */
	Tensor rows;
	size_t capacity; /* in bytes */
} RowStack;

bool row_stack_add(Context *cx, RowStack *stack, const Tensor *row);
/* Adds the rows of another stack, which were made from those dtypes. */
bool row_stack_extend(Context *cx, RowStack *stack, const Tensor *rows, DTypeSet dtypes);
