/* Shapes: limits, axes, broadcasting and reshaping. */
#pragma once

#include "core/base/context.h"
#include "scalar/pass.h"

#define MAX_DATA_BYTES ((size_t) 512 << 20)

/* Also serves for any short list of integers, such as axes. */
typedef struct Shape
{
	int rank;
	i32 lengths[MAX_RANK];
} Shape;

/* As in "(2,3)", for a message: shape_text(shape).text. */
typedef struct ShapeText
{
	char text[MAX_RANK * 12 + 3];
} ShapeText;

ShapeText shape_text(const Shape *shape);

static inline bool
shape_equal(const Shape *a, const Shape *b)
{
	if (a->rank != b->rank)
		return false;
	for (int axis = 0; axis < a->rank; axis++)
		if (a->lengths[axis] != b->lengths[axis])
			return false;
	return true;
}

/* The product of the lengths in [begin, end), for a shape that is within the limits. */
static inline size_t
shape_span(const Shape *shape, int begin, int end)
{
	size_t count = 1;

	for (int axis = begin; axis < end; axis++)
		count *= (size_t) shape->lengths[axis];
	return count;
}

static inline size_t
shape_count(const Shape *shape)
{
	return shape_span(shape, 0, shape->rank);
}

/* Refuses a negative length, and a size past the limit for this dtype. */
bool shape_check(Context *cx, const Shape *shape, DType dtype);
bool shape_check_rank(Context *cx, i64 rank);
/* Refuses a rank or a length past the limits. */
bool shape_append(Context *cx, Shape *shape, i64 length);

/* Turns an axis that may count from the end into one in [0, rank). */
bool shape_axis(Context *cx, int rank, i64 given, int *axis);

/* Bit i stands for axis i. */
typedef u32 AxisSet;
#define EVERY_AXIS (~(AxisSet) 0)

/* Refuses an axis that is out of range or repeated. */
bool axis_set_of(Context *cx, int rank, const Shape *axes, AxisSet *set);

bool shape_broadcast(Context *cx, const Shape *a, const Shape *b, Shape *result);

/* Works out the -1 in `wanted`, if any, and checks that it holds as many elements as `source`. */
bool shape_resolve(Context *cx, const Shape *source, const Shape *wanted, Shape *result);

/* A range of axes whose ends may count from the end. */
typedef struct AxisRange
{
	i32 begin;
	i32 end;
} AxisRange;

/* `lhs` with its axes in `replaced` swapped for the axes of `rhs` in `lent`. */
bool shape_splice(Context *cx, const Shape *lhs, AxisRange replaced, const Shape *rhs,
				  AxisRange lent, Shape *result);
