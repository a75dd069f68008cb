/* Shapes: limits, axes, broadcasting and reshaping. */
#include "core/base/shape.h"

#include "core/base/dtype.h"

#include <stdio.h>

ShapeText
shape_text(const Shape *shape)
{
	ShapeText out = {"("};
	size_t length = 1;

	ASSERT(shape->rank >= 0 && shape->rank <= MAX_RANK);
	for (int axis = 0; axis < shape->rank; axis++)
		length += (size_t) snprintf(out.text + length, sizeof(out.text) - length,
									axis > 0 ? ",%d" : "%d", shape->lengths[axis]);
	out.text[length] = ')';
	return out;
}

static bool
fail_negative(Context *cx, const Shape *shape)
{
	return FAIL(cx, STATUS_PARAMETER, "shape %s has a negative length", shape_text(shape).text);
}

bool
shape_check(Context *cx, const Shape *shape, DType dtype)
{
	size_t bytes = dtype_size(dtype);

	ASSERT(shape->rank >= 0 && shape->rank <= MAX_RANK);
	ASSERT(dtype >= 0 && dtype < DTYPE_COUNT);
	for (int axis = 0; axis < shape->rank; axis++)
	{
		if (shape->lengths[axis] < 0)
			return fail_negative(cx, shape);
		/* Capped, so that the product cannot overflow. */
		bytes = LESSER(bytes * (size_t) GREATER(shape->lengths[axis], 1), MAX_DATA_BYTES + 1);
	}
	if (bytes <= MAX_DATA_BYTES)
		return true;
	error_set(cx, STATUS_LIMIT, "%s tensor of shape %s is too large", dtype_name(dtype),
			  shape_text(shape).text);
	return FAIL_DETAIL(cx, "A tensor holds at most 512 MiB; an axis of length 0 counts as 1.");
}

bool
shape_check_rank(Context *cx, i64 rank)
{
	return rank <= MAX_RANK ||
		   FAIL(cx, STATUS_LIMIT, "a tensor cannot have more than %d axes", MAX_RANK);
}

bool
shape_append(Context *cx, Shape *shape, i64 length)
{
	ASSERT(shape->rank >= 0);
	TRY(shape_check_rank(cx, shape->rank + 1));
	if (length < 0)
		return FAIL(cx, STATUS_PARAMETER, "length %lld is negative", (long long) length);
	if (length > (i64) MAX_DATA_BYTES)
	{
		error_set(cx, STATUS_LIMIT, "an axis of length %lld is too long", (long long) length);
		return FAIL_DETAIL(cx, "A tensor holds at most 512 MiB.");
	}
	shape->lengths[shape->rank++] = (i32) length;
	return true;
}

bool
shape_axis(Context *cx, int rank, i64 given, int *axis)
{
	if (given < -rank || given >= rank)
		return FAIL(cx, STATUS_PARAMETER, "axis %lld is out of range for a tensor of rank %d",
					(long long) given, rank);
	*axis = (int) (given < 0 ? given + rank : given);
	return true;
}

bool
axis_set_of(Context *cx, int rank, const Shape *axes, AxisSet *set)
{
	*set = 0;
	for (int i = 0; i < axes->rank; i++)
	{
		int axis = 0;

		TRY(shape_axis(cx, rank, axes->lengths[i], &axis));
		if ((*set >> axis & 1) != 0)
			return FAIL(cx, STATUS_PARAMETER, "axis %d is repeated in %s", axis,
						shape_text(axes).text);
		*set |= (AxisSet) 1 << axis;
	}
	return true;
}

bool
shape_broadcast(Context *cx, const Shape *a, const Shape *b, Shape *result)
{
	Shape both = {.rank = GREATER(a->rank, b->rank)};

	for (int back = 1; back <= both.rank; back++)
	{
		i32 x = back <= a->rank ? a->lengths[a->rank - back] : 1;
		i32 y = back <= b->rank ? b->lengths[b->rank - back] : 1;

		if (x != y && x != 1 && y != 1)
		{
			error_set(cx, STATUS_DATA, "cannot broadcast shapes %s and %s", shape_text(a).text,
					  shape_text(b).text);
			if (both.rank == 2 && a->rank != b->rank && a->lengths[0] == b->lengths[0])
				error_hint(cx, "To pair a vector with the first axis, use expand_dims(t, -1).");
			return FAIL_DETAIL(cx, "Axis -%d has lengths %d and %d.", back, x, y);
		}
		both.lengths[both.rank - back] = x == 1 ? y : x;
	}
	*result = both;
	return true;
}

bool
shape_resolve(Context *cx, const Shape *source, const Shape *wanted, Shape *result)
{
	size_t count = shape_count(source);
	size_t known = 1;
	int open = -1;

	for (int axis = 0; axis < wanted->rank; axis++)
	{
		if (wanted->lengths[axis] >= 0)
			known = LESSER(known * (size_t) wanted->lengths[axis], MAX_DATA_BYTES + 1);
		else if (wanted->lengths[axis] != -1)
			return fail_negative(cx, wanted);
		else if (open >= 0)
			return FAIL(cx, STATUS_PARAMETER, "shape %s has more than one -1",
						shape_text(wanted).text);
		else
			open = axis;
	}
	if (open >= 0 ? known == 0 || count % known != 0 : known != count)
		return FAIL(cx, STATUS_DATA, "cannot reshape %s into %s", shape_text(source).text,
					shape_text(wanted).text);
	*result = *wanted;
	if (open >= 0)
		result->lengths[open] = (i32) (count / known);
	return true;
}

static bool
resolve_range(Context *cx, const char *side, const Shape *shape, AxisRange *range)
{
	i64 begin = range->begin < 0 ? (i64) range->begin + shape->rank : range->begin;
	i64 end = range->end < 0 ? (i64) range->end + shape->rank : range->end;
	bool whole_scalar = shape->rank == 0 && begin == 0 && end == 0;

	if (!whole_scalar && (begin < 0 || begin >= end || end > shape->rank))
		return FAIL(cx, STATUS_PARAMETER,
					"%s range from %d to %d is empty or out of bounds for shape %s", side,
					range->begin, range->end, shape_text(shape).text);
	*range = (AxisRange){(i32) begin, (i32) end};
	return true;
}

static bool
append_axes(Context *cx, Shape *result, const Shape *source, int begin, int end)
{
	for (int axis = begin; axis < end; axis++)
		TRY(shape_append(cx, result, source->lengths[axis]));
	return true;
}

bool
shape_splice(Context *cx, const Shape *lhs, AxisRange replaced, const Shape *rhs, AxisRange lent,
			 Shape *result)
{
	Shape spliced = {0};

	TRY(resolve_range(cx, "lhs", lhs, &replaced));
	TRY(resolve_range(cx, "rhs", rhs, &lent));
	TRY(append_axes(cx, &spliced, lhs, 0, replaced.begin));
	TRY(append_axes(cx, &spliced, rhs, lent.begin, lent.end));
	TRY(append_axes(cx, &spliced, lhs, replaced.end, lhs->rank));
	return shape_resolve(cx, lhs, &spliced, result);
}
