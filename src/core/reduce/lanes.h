/*
 * A lane is the elements along one axis. Functions of whole lanes are written for the last axis,
 * where a lane is contiguous, and reach any other by a transpose before and after.
 */
#pragma once

#include "core/base/tensor.h"

typedef struct Lanes
{
	/* The source, with the chosen axis and the last one swapped. */
	Tensor tensor;
	int axis;
	/* 0 if the lanes are empty. */
	size_t count;
	size_t length;
} Lanes;

bool lanes_open(Context *cx, const Tensor *source, i32 axis, Lanes *lanes);
/* A new tensor with as many lanes, each of `length`. */
bool lanes_new(Context *cx, const Lanes *lanes, DType dtype, size_t length, Tensor *result);
/* Swaps the axes of a result from lanes_new() back. */
bool lanes_close(Context *cx, const Lanes *lanes, Tensor *result);

/* Makes `axes` the last axes, keeping their order, and updates the set. Copies only if it must. */
bool tensor_axes_to_end(Context *cx, const Tensor *source, AxisSet *axes, Tensor *result);
