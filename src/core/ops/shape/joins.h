/* Joining tensors along an axis that they have, or along a new one. */
#pragma once

#include "core/base/tensor.h"

/*
 * Joins tensors in two rounds, so that the caller need hold only one at a time. It calls
 * join_measure() for each, then join_allocate(), then join_append() for each in the same order.
 */
typedef struct Join
{
	/* The caller sets these two and zeroes the rest. */
	bool stacking; /* on a new axis */
	i32 given_axis;

	int axis;
	Shape first;
	DTypeSet dtypes;
	i64 length;
	i32 appended;
	Tensor result;
} Join;

bool join_measure(Context *cx, Join *join, const Tensor *part);
bool join_allocate(Context *cx, Join *join);
bool join_append(Context *cx, Join *join, const Tensor *part);
