/* The part of a tensor that indexes and slices pick out, and assigning to it. */
#include "core/base/selection.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"

void
selection_bounds(const Selection *selection, size_t *begin, size_t *end)
{
	ptrdiff_t lowest = selection->offset;
	ptrdiff_t highest = selection->offset;

	*begin = *end = 0;
	for (int axis = 0; axis < selection->walk.rank; axis++)
	{
		ptrdiff_t length = selection->walk.lengths[axis];
		ptrdiff_t reach = (length - 1) * selection->walk.strides[axis];

		if (length == 0)
			return;
		lowest += LESSER(reach, 0);
		highest += GREATER(reach, 0);
	}
	ASSERT(lowest >= 0);
	*begin = (size_t) lowest;
	*end = (size_t) highest + 1;
}

bool
fail_index(Context *cx, const char *index, int axis, i32 length)
{
	return FAIL(cx, STATUS_INDEX, "index %s is out of range for axis %d of length %d", index, axis,
				length);
}

void
select_range(Selection *selection, int axis, i32 start, i32 count)
{
	Walk *walk = &selection->walk;

	ASSERT(axis >= 0 && axis < walk->rank);
	ASSERT(count >= 0 && count <= walk->lengths[axis]);
	ASSERT(count == 0 || (start >= 0 && start < walk->lengths[axis]));
	walk->lengths[axis] = count;
	selection->offset += (ptrdiff_t) start * walk->strides[axis];
	for (int other = 0; other < walk->rank; other++)
		if (walk->lengths[other] == 0)
			selection->offset = 0;
}

void
select_position(Selection *selection, int axis, i32 position)
{
	Walk *walk = &selection->walk;

	select_range(selection, axis, position, 1);
	for (walk->rank--; axis < walk->rank; axis++)
	{
		walk->lengths[axis] = walk->lengths[axis + 1];
		walk->strides[axis] = walk->strides[axis + 1];
	}
}

/* Going backwards, a slice starts at length - 1 at the latest and stops at -1 at the earliest. */
static i64
clamp_end(i64 given, i64 length, bool backwards)
{
	i64 position = given < 0 ? given + length : given;

	return backwards ? GREATER(-1, LESSER(position, length - 1))
					 : GREATER(0, LESSER(position, length));
}

void
select_slice(Selection *selection, int axis, Slice slice)
{
	ASSERT(slice.step != 0);

	i64 length = selection->walk.lengths[axis];
	i64 start = clamp_end(slice.start, length, slice.step < 0);
	i64 stop = clamp_end(slice.stop, length, slice.step < 0);
	bool is_empty = slice.step < 0 ? stop >= start : stop <= start;
	i64 count = is_empty ? 0 : (stop - start + (slice.step < 0 ? 1 : -1)) / slice.step + 1;

	select_range(selection, axis, (i32) start, (i32) count);
	/* A step that is ever taken is shorter than the axis, so this cannot overflow. */
	if (count > 1)
		selection->walk.strides[axis] *= (i32) slice.step;
}

static bool
resolve_index(Context *cx, i64 index, int axis, i32 length, i32 *position)
{
	if (index < -length || index >= length)
		return fail_index(cx, element_text(cx->host, DT_i64, &index).text, axis, length);
	*position = (i32) (index < 0 ? index + length : index);
	return true;
}

bool
select_subscripts(Context *cx, const Shape *shape, const Subscript *subscripts, int count,
				  Selection *result)
{
	int kept = 0;

	if (count > shape->rank)
		return FAIL(cx, STATUS_INDEX, "too many subscripts (%d) for a tensor of shape %s", count,
					shape_text(shape).text);
	*result = select_all(shape);
	for (int axis = 0; axis < count; axis++)
	{
		i32 position = 0;

		if (!subscripts[axis].is_index)
		{
			select_slice(result, kept++, subscripts[axis].slice);
			continue;
		}
		TRY(resolve_index(cx, subscripts[axis].slice.stop, axis, shape->lengths[axis], &position));
		select_position(result, kept, position);
	}
	return true;
}

bool
select_item(Context *cx, const Shape *shape, const i64 *index, int count, Selection *result)
{
	Shape flat = {1, {(i32) shape_count(shape)}};
	Subscript subscripts[MAX_RANK] = {{.is_index = true}};

	if (count == 0 && flat.lengths[0] != 1)
		return FAIL(cx, STATUS_DATA, "a tensor of shape %s needs an index to give one item",
					shape_text(shape).text);
	if (count > 1 && count != shape->rank)
		return FAIL(cx, STATUS_INDEX, "%d indexes do not address one item of a tensor of shape %s",
					count, shape_text(shape).text);
	for (int axis = 0; axis < count; axis++)
		subscripts[axis] = (Subscript){.is_index = true, .slice.stop = index[axis]};
	return select_subscripts(cx, count > 1 ? shape : &flat, subscripts, GREATER(count, 1), result);
}

static bool
broadcasts_to(const Shape *from, const Shape *to)
{
	for (int back = 1; back <= from->rank; back++)
	{
		i32 length = from->lengths[from->rank - back];

		if (length != 1 && (back > to->rank || length != to->lengths[to->rank - back]))
			return false;
	}
	return true;
}

bool
select_broadcast(Context *cx, const Shape *from, const Shape *to, Selection *result)
{
	if (from->rank > to->rank || !broadcasts_to(from, to))
		return FAIL(cx, STATUS_DATA, "cannot broadcast shape %s to %s", shape_text(from).text,
					shape_text(to).text);
	*result = (Selection){walk_broadcast(from, to), 0};
	return true;
}

bool
select_windows(Context *cx, const Shape *shape, i32 length, int axis, Selection *result)
{
	Walk *walk = &result->walk;

	ASSERT(axis >= 0 && axis < shape->rank);
	if (length < 0 || length > shape->lengths[axis])
		return FAIL(cx, STATUS_PARAMETER, "a window of length %d does not fit axis %d of shape %s",
					length, axis, shape_text(shape).text);
	TRY(shape_check_rank(cx, shape->rank + 1));
	*result = select_all(shape);
	walk->lengths[axis] -= length - 1;
	walk->lengths[walk->rank] = length;
	walk->strides[walk->rank++] = walk->strides[axis];
	return true;
}

bool
selection_read(Context *cx, const Tensor *source, const Selection *selection, Tensor *result)
{
	ASSERT(selection->offset == 0 || (size_t) selection->offset < source->count);
	return tensor_gather(cx, source->dtype, &selection->walk,
						 tensor_at(source, (size_t) selection->offset), result);
}

bool
selection_assign(Context *cx, const Tensor *target, const Selection *selection, const Tensor *value)
{
	Shape shape = walk_shape(&selection->walk);
	int mark = cx->held_count;
	Tensor converted;

	/* As in NumPy, the value may have further leading axes if their length is 1. */
	if (!broadcasts_to(&value->shape, &shape))
		return FAIL(cx, STATUS_DATA, "cannot assign shape %s to a selection of shape %s",
					shape_text(&value->shape).text, shape_text(&shape).text);
	TRY(tensor_convert(cx, value, target->dtype, CAST_ASSIGN, &converted));

	Walk from = walk_broadcast(&value->shape, &shape);

	TRY(walk_copy(cx, dtype_size(target->dtype), &selection->walk,
				  tensor_at(target, (size_t) selection->offset), &from, converted.data));
	context_release(cx, mark);
	return true;
}
