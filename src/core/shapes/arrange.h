/* New tensors assembled from whole ones: joining, repeating, rolling and padding. */
#pragma once

#include "core/base/number.h"

/*
 * Joins tensors in two rounds, so that the caller need hold only one at a time: join_measure() for
 * each, join_allocate(), then join_append() for each in the same order.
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

/* Axes are in [0, rank). */
bool arrange_tile(Context *cx, const Tensor *source, const Tensor *repeats, Tensor *result);
bool arrange_roll(Context *cx, const Tensor *source, i64 shift, int axis, Tensor *result);
bool arrange_pad(Context *cx, const Tensor *source, int axis, i32 before, i32 after,
				 const Number *value, Tensor *result);
/* The diagonal of a matrix, or the matrix with a vector as its diagonal. */
bool arrange_diagonal(Context *cx, const Tensor *source, Tensor *result);
