/* Evaluating the operators that only select from their argument. */
#pragma once

#include "core/graph/operator.h"

/* The state of a view's call. */
typedef struct View
{
	Selection selection;
	/* Whether it visits adjacent elements in order, and whether it is a whole matrix transposed. */
	bool is_dense;
	bool is_transpose;
} View;

bool view_infer(Context *cx, const Call *call, Tensor *result);

/* Points `result` into the argument's data, and is false if the elements have to be copied. */
bool view_in_place(const Call *call, bool may_transpose, Operand *result);

/* A new tensor. In a batch it has the rows as a leading axis. */
bool view_copy(Context *cx, const Call *call, Tensor *result);
