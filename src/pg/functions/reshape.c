/* Giving a tensor's data another shape. */
#include "pg/arguments.h"

static Datum
reshaped(Context *cx, const Tensor *source, const Shape *shape)
{
	Tensor result;

	CHECK(tensor_from_data(cx, source->dtype, shape, source->data, &result));
	return tensor_result(cx, &result);
}

/* reshape(t, shape) */
ENTRY_POINT(tensor_reshape)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	Shape shape = shape_arg(cx, fcinfo, 1);

	CHECK(shape_resolve(cx, &source.shape, &shape, &shape));
	return reshaped(cx, &source, &shape);
}

ENTRY_POINT(tensor_flatten)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);

	return reshaped(cx, &source, &(Shape){1, {(i32) source.count}});
}

/* reshape_like(lhs, rhs, lhs_begin, lhs_end, rhs_begin, rhs_end) */
ENTRY_POINT(tensor_reshape_like)
{
	BEGIN_CALL(cx);

	if (has_null_among_first(fcinfo, 3) || PG_ARGISNULL(4))
		PG_RETURN_NULL();

	Tensor lhs = tensor_arg(cx, fcinfo, 0);
	Tensor rhs = header_arg(cx, fcinfo, 1);
	AxisRange replaced = {PG_GETARG_INT32(2), int_arg_or(fcinfo, 3, lhs.shape.rank)};
	AxisRange lent = {PG_GETARG_INT32(4), int_arg_or(fcinfo, 5, rhs.shape.rank)};
	Shape shape;

	CHECK(shape_splice(cx, &lhs.shape, replaced, &rhs.shape, lent, &shape));
	return reshaped(cx, &lhs, &shape);
}

/* squeeze(t) and squeeze(t, axis) */
ENTRY_POINT(tensor_squeeze)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	int only = PG_NARGS() > 1 ? axis_arg(cx, fcinfo, 1, source.shape.rank) : -1;
	Shape shape = {0};

	CHECK(only < 0 || source.shape.lengths[only] == 1 ||
		  FAIL(cx, STATUS_DATA, "cannot squeeze axis %d of shape %s, whose length is not 1",
			   PG_GETARG_INT32(1), shape_text(&source.shape).text));
	for (int axis = 0; axis < source.shape.rank; axis++)
		if (only < 0 ? source.shape.lengths[axis] != 1 : axis != only)
			shape.lengths[shape.rank++] = source.shape.lengths[axis];
	return reshaped(cx, &source, &shape);
}

/* expand_dims(t, axis) */
ENTRY_POINT(tensor_expand_dims)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	int added = axis_arg(cx, fcinfo, 1, source.shape.rank + 1);
	Shape shape = {0};

	for (int axis = 0, own = 0; axis <= source.shape.rank; axis++)
		CHECK(shape_append(cx, &shape, axis == added ? 1 : source.shape.lengths[own++]));
	return reshaped(cx, &source, &shape);
}
