/* New tensors assembled from whole ones: joining, repeating, rolling and padding. */
#include "core/shapes/arrange.h"

#include "core/shapes/selection.h"
#include "core/shapes/take.h"

bool
join_measure(Context *cx, Join *join, const Tensor *part)
{
	if (join->dtypes == 0)
	{
		int rank = part->shape.rank + (join->stacking ? 1 : 0);

		if (!shape_axis(cx, rank, join->given_axis, &join->axis))
			return rank == 0 && FAIL_HINT(cx, "To join tensors of rank 0, use stack().");
		join->first = part->shape;
	}

	Shape others = part->shape;

	if (!join->stacking)
		others.lengths[join->axis] = join->first.lengths[join->axis];
	if (!shape_equal(&others, &join->first))
		return FAIL(cx, STATUS_DATA, "cannot %s shapes %s and %s along axis %d",
					join->stacking ? "stack" : "concatenate", shape_text(&join->first).text,
					shape_text(&part->shape).text, join->given_axis);
	join->dtypes |= dtype_set_of(part->dtype);
	join->length += join->stacking ? 1 : part->shape.lengths[join->axis];
	return true;
}

bool
join_allocate(Context *cx, Join *join)
{
	Shape shape = join->first;

	if (join->dtypes == 0)
		return FAIL(cx, STATUS_DATA, "cannot %s an empty array of tensors",
					join->stacking ? "stack" : "concatenate");
	shape.rank = join->axis;
	TRY(shape_append(cx, &shape, join->length));
	for (int axis = join->axis + (join->stacking ? 0 : 1); axis < join->first.rank; axis++)
		TRY(shape_append(cx, &shape, join->first.lengths[axis]));
	return tensor_new(cx, dtype_set_promote(join->dtypes), &shape, &join->result);
}

static bool
assign_range(Context *cx, const Tensor *target, int axis, i32 start, i32 count, const Tensor *value)
{
	Selection range = select_all(&target->shape);

	select_range(&range, axis, start, count);
	return selection_assign(cx, target, &range, value);
}

bool
join_append(Context *cx, Join *join, const Tensor *part)
{
	Selection place = select_all(&join->result.shape);

	if (join->stacking)
		select_position(&place, join->axis, join->appended++);
	else
	{
		select_range(&place, join->axis, join->appended, part->shape.lengths[join->axis]);
		join->appended += part->shape.lengths[join->axis];
	}
	return selection_assign(cx, &join->result, &place, part);
}

/* Gives `shape` and `times` the same rank, with 1 for the missing leading entries of either. */
static bool
align_repeats(Context *cx, const Tensor *repeats, Shape *shape, Shape *times)
{
	Shape own = *shape;

	TRY(require_integers(cx, repeats, "repeats"));
	if (repeats->shape.rank > 1)
		return FAIL(cx, STATUS_PARAMETER, "repeats must be a number or a list, not of shape %s",
					shape_text(&repeats->shape).text);
	TRY(shape_check_rank(cx, (i64) repeats->count));
	shape->rank = GREATER(own.rank, (int) repeats->count);
	times->rank = 0;
	for (int back = shape->rank; back > 0; back--)
	{
		i64 count = 1;

		if (back <= (int) repeats->count)
			kernels_cast(cx->host->kernels, &count, DT_i64,
						 tensor_at(repeats, repeats->count - (size_t) back), repeats->dtype, 1);
		if (count < 0)
			return FAIL(cx, STATUS_PARAMETER, "cannot repeat an axis %lld times",
						(long long) count);
		shape->lengths[times->rank] = back <= own.rank ? own.lengths[own.rank - back] : 1;
		TRY(shape_append(cx, times, count));
	}
	return true;
}

bool
arrange_tile(Context *cx, const Tensor *source, const Tensor *repeats, Tensor *result)
{
	Shape shape = source->shape;
	Shape times;
	Shape tiled = {0};

	TRY(align_repeats(cx, repeats, &shape, &times));
	for (int axis = 0; axis < shape.rank; axis++)
		TRY(shape_append(cx, &tiled, (i64) shape.lengths[axis] * times.lengths[axis]));
	TRY(tensor_new(cx, source->dtype, &tiled, result));
	if (result->count == 0)
		return true;

	/* The source goes into one corner, which then grows in place, one axis at a time. */
	size_t size = dtype_size(source->dtype);
	Walk from = walk_of_shape(&shape);
	Walk done = walk_of_shape(&tiled);

	memcpy(done.lengths, shape.lengths, sizeof(done.lengths));
	TRY(walk_copy(cx, size, &done, result->data, &from, source->data));
	for (int axis = shape.rank - 1; axis >= 0; axis--)
		while (done.lengths[axis] < tiled.lengths[axis])
		{
			i32 have = done.lengths[axis];

			done.lengths[axis] = LESSER(have, tiled.lengths[axis] - have);
			TRY(walk_copy(cx, size, &done,
						  tensor_at(result, (size_t) have * (size_t) done.strides[axis]), &done,
						  result->data));
			done.lengths[axis] += have;
		}
	return true;
}

static bool
move_range(Context *cx, const Tensor *source, int axis, i32 from, i32 to, i32 count, Tensor *result)
{
	Walk walk = walk_of_shape(&source->shape);
	size_t stride = (size_t) walk.strides[axis];

	walk.lengths[axis] = count;
	return walk_copy(cx, dtype_size(source->dtype), &walk, tensor_at(result, (size_t) to * stride),
					 &walk, tensor_at(source, (size_t) from * stride));
}

bool
arrange_roll(Context *cx, const Tensor *source, i64 shift, int axis, Tensor *result)
{
	i32 length = source->shape.lengths[axis];

	TRY(tensor_new(cx, source->dtype, &source->shape, result));
	if (result->count == 0)
		return true;

	i32 wrapped = (i32) ((shift % length + length) % length);

	return move_range(cx, source, axis, 0, wrapped, length - wrapped, result) &&
		   move_range(cx, source, axis, length - wrapped, 0, wrapped, result);
}

bool
arrange_pad(Context *cx, const Tensor *source, int axis, i32 before, i32 after, const Number *value,
			Tensor *result)
{
	i32 length = source->shape.lengths[axis];
	Shape shape = source->shape;
	Element element;
	Tensor filler = {.dtype = source->dtype, .count = 1, .data = &element};

	if (before < 0 || after < 0)
		return FAIL(cx, STATUS_PARAMETER, "cannot pad by a negative width, %d",
					LESSER(before, after));
	shape.rank = axis;
	TRY(shape_append(cx, &shape, (i64) before + length + after));
	shape.rank = source->shape.rank;
	return number_convert(cx, value, source->dtype, CAST_ASSIGN, &element) &&
		   tensor_new(cx, source->dtype, &shape, result) &&
		   assign_range(cx, result, axis, 0, before, &filler) &&
		   assign_range(cx, result, axis, before, length, source) &&
		   assign_range(cx, result, axis, before + length, after, &filler);
}

bool
arrange_diagonal(Context *cx, const Tensor *source, Tensor *result)
{
	const i32 *lengths = source->shape.lengths;

	if (source->shape.rank != 1 && source->shape.rank != 2)
		return FAIL(cx, STATUS_DATA, "diag needs a vector or a matrix, not shape %s",
					shape_text(&source->shape).text);

	i32 columns = lengths[source->shape.rank - 1];
	Selection diagonal = {{1, {LESSER(lengths[0], columns)}, {columns + 1}}, 0};

	if (source->shape.rank == 2)
		return selection_read(cx, source, &diagonal, result);
	return tensor_filled(cx, source->dtype, &(Shape){2, {columns, columns}},
						 &(Element){.as_u64 = 0}, result) &&
		   selection_assign(cx, result, &diagonal, source);
}
