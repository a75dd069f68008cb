/*
 * Operators that rearrange or pick elements by their positions alone: reshapes, transposes, slices.
 */
#include "core/graph/notation.h"

#define VIEW(label, ...)                        \
	OPERATOR(label) = {.name = #label,          \
					   .kind = OPERATOR_VIEW,   \
					   PARAMETERS(__VA_ARGS__), \
					   .select = select_##label##_view}

static const Shape *
source_shape(const Call *call)
{
	return &call->args[0]->tensor.shape;
}

/* Every element in its order, in another shape. */
static bool
select_as(const Shape *shape, Selection *selection)
{
	*selection = select_all(shape);
	return true;
}

static bool
select_reshape_view(Context *cx, const Call *call, Selection *selection)
{
	Shape shape;

	return shape_resolve(cx, source_shape(call), &call->args[1]->tensor.shape, &shape) &&
		   shape_check(cx, &shape, call->args[0]->tensor.dtype) && select_as(&shape, selection);
}
VIEW(reshape, PARAMETER(t, TENSOR), PARAMETER(shape, LIST));

static bool
select_flatten_view(Context *cx, const Call *call, Selection *selection)
{
	return select_as(&(Shape){1, {(i32) call->args[0]->tensor.count}}, selection);
}
VIEW(flatten, PARAMETER(t, TENSOR));

static bool
select_reshape_like_view(Context *cx, const Call *call, Selection *selection)
{
	const Shape *lhs = source_shape(call);
	const Shape *rhs = &call->args[1]->tensor.shape;
	AxisRange replaced = {option_i32(call->args[2], 0), option_i32(call->args[3], lhs->rank)};
	AxisRange lent = {option_i32(call->args[4], 0), option_i32(call->args[5], rhs->rank)};
	Shape shape;

	return shape_splice(cx, lhs, replaced, rhs, lent, &shape) &&
		   shape_check(cx, &shape, call->args[0]->tensor.dtype) && select_as(&shape, selection);
}
VIEW(reshape_like, PARAMETER(lhs, TENSOR), PARAMETER(rhs, HEADER), OPTIONAL(lhs_begin, INTEGER),
	 NULLABLE(lhs_end, INTEGER), OPTIONAL(rhs_begin, INTEGER), NULLABLE(rhs_end, INTEGER));

static bool
select_squeeze_view(Context *cx, const Call *call, Selection *selection)
{
	const Shape *source = source_shape(call);
	Shape shape = {0};
	int only = -1;

	TRY(call->args[1]->kind == OPERAND_ABSENT || call_axis(cx, call, 1, 0, &only));
	if (only >= 0 && source->lengths[only] != 1)
		return FAIL(cx, STATUS_DATA, "cannot squeeze axis %d of shape %s, whose length is not 1",
					option_i32(call->args[1], 0), shape_text(source).text);
	for (int axis = 0; axis < source->rank; axis++)
		if (only < 0 ? source->lengths[axis] != 1 : axis != only)
			shape.lengths[shape.rank++] = source->lengths[axis];
	return select_as(&shape, selection);
}
VIEW(squeeze, PARAMETER(t, TENSOR), OPTIONAL(axis, INTEGER));

static bool
select_expand_dims_view(Context *cx, const Call *call, Selection *selection)
{
	const Shape *source = source_shape(call);
	Shape shape = {0};
	int added = 0;

	TRY(shape_axis(cx, source->rank + 1, option_or(call->args[1], 0), &added));
	for (int axis = 0, own = 0; axis <= source->rank; axis++)
		TRY(shape_append(cx, &shape, axis == added ? 1 : source->lengths[own++]));
	return select_as(&shape, selection);
}
VIEW(expand_dims, PARAMETER(t, TENSOR), PARAMETER(axis, INTEGER));

static bool
select_transpose_view(Context *cx, const Call *call, Selection *selection)
{
	const Shape *source = source_shape(call);
	const Shape *given =
		call->args[1]->kind != OPERAND_ABSENT ? &call->args[1]->tensor.shape : NULL;
	Walk plain = walk_of_shape(source);
	Shape order = {.rank = source->rank};
	AxisSet unused = 0;

	if (given != NULL && given->rank != source->rank)
		return FAIL(cx, STATUS_PARAMETER, "axes %s do not match a tensor of shape %s",
					shape_text(given).text, shape_text(source).text);
	TRY(given == NULL || axis_set_of(cx, source->rank, given, &unused));
	for (int i = 0; i < source->rank; i++)
		TRY(shape_axis(cx, source->rank, given != NULL ? given->lengths[i] : -1 - i,
					   &order.lengths[i]));
	*selection = (Selection){walk_permuted(&plain, &order), 0};
	return true;
}
VIEW(transpose, PARAMETER(t, TENSOR), OPTIONAL(axes, LIST));

static bool
select_broadcast_to_view(Context *cx, const Call *call, Selection *selection)
{
	const Shape *shape = &call->args[1]->tensor.shape;

	return shape_check(cx, shape, call->args[0]->tensor.dtype) &&
		   select_broadcast(cx, source_shape(call), shape, selection);
}
VIEW(broadcast_to, PARAMETER(t, TENSOR), PARAMETER(shape, LIST));

static bool
select_sliding_window_view(Context *cx, const Call *call, Selection *selection)
{
	int axis = 0;

	return call_axis(cx, call, 2, -1, &axis) &&
		   select_windows(cx, source_shape(call), option_i32(call->args[1], 0), axis, selection);
}
VIEW(sliding_window, PARAMETER(t, TENSOR), PARAMETER(length, INTEGER), OPTIONAL(axis, INTEGER));

static bool
select_frames_view(Context *cx, const Call *call, Selection *selection)
{
	i32 step = option_i32(call->args[2], 0);
	int axis = 0;

	if (step < 1)
		return FAIL(cx, STATUS_PARAMETER, "the step between frames must be positive, not %d", step);
	TRY(call_axis(cx, call, 3, -1, &axis));
	TRY(select_windows(cx, source_shape(call), option_i32(call->args[1], 0), axis, selection));
	select_slice(selection, axis, (Slice){BEFORE_ALL, AFTER_ALL, step});
	return true;
}
VIEW(frames, PARAMETER(t, TENSOR), PARAMETER(length, INTEGER), PARAMETER(step, INTEGER),
	 OPTIONAL(axis, INTEGER));

/* The call's second argument is the axis. */
static bool
select_along_axis(Context *cx, const Call *call, Slice slice, Selection *selection)
{
	int axis = 0;

	TRY(call_axis(cx, call, 1, 0, &axis));
	*selection = select_all(source_shape(call));
	select_slice(selection, axis, slice);
	return true;
}

static bool
select_slice_view(Context *cx, const Call *call, Selection *selection)
{
	i64 step = option_or(call->args[4], 1);
	Slice slice = {option_or(call->args[2], step > 0 ? BEFORE_ALL : AFTER_ALL),
				   option_or(call->args[3], step > 0 ? AFTER_ALL : BEFORE_ALL), step};

	if (step == 0)
		return FAIL(cx, STATUS_PARAMETER, "the step of a slice cannot be 0");
	return select_along_axis(cx, call, slice, selection);
}
VIEW(slice, PARAMETER(t, PART), PARAMETER(axis, INTEGER), NULLABLE(start, INTEGER),
	 NULLABLE(stop, INTEGER), OPTIONAL(step, INTEGER));

static bool
select_flip_view(Context *cx, const Call *call, Selection *selection)
{
	return select_along_axis(cx, call, (Slice){AFTER_ALL, BEFORE_ALL, -1}, selection);
}
VIEW(flip, PARAMETER(t, TENSOR), PARAMETER(axis, INTEGER));

static bool
select_subscript_view(Context *cx, const Call *call, Selection *selection)
{
	const Shape *is_index = &call->args[1]->tensor.shape;
	const Operand *const *bounds = call->args + FIRST_BOUND;
	Subscript subscripts[MAX_RANK];

	if (call->arg_count != FIRST_BOUND + 2 * is_index->rank)
		return FAIL(cx, STATUS_PARAMETER, "subscript needs two bounds for each bracket");
	for (int i = 0; i < is_index->rank; i++, bounds += 2)
		subscripts[i] =
			(Subscript){is_index->lengths[i] != 0,
						{option_or(bounds[0], BEFORE_ALL), option_or(bounds[1], AFTER_ALL), 1}};
	return select_subscripts(cx, source_shape(call), subscripts, is_index->rank, selection);
}
VIEW(subscript, PARAMETER(t, PART), PARAMETER(is_index, LIST),
	 OPTIONAL(bounds, INTEGER, .is_variadic = true));
