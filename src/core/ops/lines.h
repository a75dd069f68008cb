/*
 * A line is the elements along one axis, with the other indexes fixed. Functions of whole lines are
 * written for the last axis, where a line is contiguous. For any other axis, the tensor is
 * transposed before and after.
 */
#pragma once

#include "core/base/tensor.h"

typedef struct Lines
{
	/* The source, with the chosen axis and the last one swapped. */
	Tensor tensor;
	int axis;
	/* 0 if the lines are empty. */
	size_t count;
	size_t length;
} Lines;

bool lines_open(Context *cx, const Tensor *source, i32 axis, Lines *lines);
/* A new tensor with as many lines, each of `length`. */
bool lines_new(Context *cx, const Lines *lines, DType dtype, size_t length, Tensor *result);
/* Swaps the axes of a result from lines_new() back. */
bool lines_close(Context *cx, const Lines *lines, Tensor *result);

/* Makes `axes` the last axes, keeping their order, and updates the set. Copies only if it must. */
bool tensor_axes_to_end(Context *cx, const Tensor *source, AxisSet *axes, Tensor *result);
