/* Functions that join, repeat, roll and pad tensors. */
#include "pg/arguments.h"
#include "pg/type/casts_in.h"

#include "core/shapes/arrange.h"
#include "core/shapes/selection.h"

#include "miscadmin.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"

static void
visit_items(Context *cx, ArrayType *array, Join *join, __typeof__(join_append) *visit)
{
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	array_iter items;

	array_iter_setup(&items, (AnyArrayType *) array);
	for (int i = 0; i < count; i++)
	{
		int mark = cx->held_count;
		bool is_null = false;
		Datum item = array_iter_next(&items, &is_null, i, -1, false, TYPALIGN_DOUBLE);

		CHECK_FOR_INTERRUPTS();
		CHECK(!is_null || FAIL(cx, STATUS_NULL, "item %d of the array of tensors is null", i + 1));

		Tensor part = tensor_of_datum(cx, item);

		CHECK(visit(cx, join, &part));
		context_release(cx, mark);
	}
}

/* (tensors, axis) */
static Datum
join_array(FunctionCallInfo fcinfo, bool stacking)
{
	BEGIN_CALL(cx);
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	Join join = {.stacking = stacking, .given_axis = PG_GETARG_INT32(1)};

	/* Some drivers take a list of vectors apart into such an array, of one number an item. */
	CHECK(ARR_NDIM(array) <= 1 ||
		  FAIL(cx, STATUS_PARAMETER, "the array of tensors must have one dimension, not %d",
			   ARR_NDIM(array)));
	visit_items(cx, array, &join, join_measure);
	CHECK(join_allocate(cx, &join));
	visit_items(cx, array, &join, join_append);
	PG_FREE_IF_COPY(array, 0);
	return tensor_result(cx, &join.result);
}

ENTRY_POINT(tensor_concatenate)
{
	return join_array(fcinfo, false);
}

ENTRY_POINT(tensor_stack)
{
	return join_array(fcinfo, true);
}

/* a || b */
ENTRY_POINT(tensor_concat)
{
	BEGIN_CALL(cx);
	Tensor a = tensor_arg(cx, fcinfo, 0);
	Tensor b = tensor_arg(cx, fcinfo, 1);
	Join join = {0};

	CHECK(join_measure(cx, &join, &a) && join_measure(cx, &join, &b) && join_allocate(cx, &join) &&
		  join_append(cx, &join, &a) && join_append(cx, &join, &b));
	return tensor_result(cx, &join.result);
}

/* broadcast_to(t, shape) */
ENTRY_POINT(tensor_broadcast_to)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	Shape shape = shape_arg(cx, fcinfo, 1);
	Selection repeated;
	Tensor result;

	CHECK(shape_check(cx, &shape, source.dtype) &&
		  select_broadcast(cx, &source.shape, &shape, &repeated) &&
		  selection_read(cx, &source, &repeated, &result));
	return tensor_result(cx, &result);
}

/* sliding_window(t, length, axis) */
ENTRY_POINT(tensor_sliding_window)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	int axis = axis_arg(cx, fcinfo, 2, source.shape.rank);
	Selection windows;
	Tensor result;

	CHECK(select_windows(cx, &source.shape, PG_GETARG_INT32(1), axis, &windows) &&
		  selection_read(cx, &source, &windows, &result));
	return tensor_result(cx, &result);
}

/* tile(t, repeats) */
ENTRY_POINT(tensor_tile)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	Tensor repeats = tensor_like_arg(cx, fcinfo, 1);
	Tensor result;

	CHECK(arrange_tile(cx, &source, &repeats, &result));
	return tensor_result(cx, &result);
}

/* roll(t, shift, axis) */
ENTRY_POINT(tensor_roll)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	int axis = axis_arg(cx, fcinfo, 2, source.shape.rank);
	Tensor result;

	CHECK(arrange_roll(cx, &source, PG_GETARG_INT64(1), axis, &result));
	return tensor_result(cx, &result);
}

/* pad(t, axis, before, after, value) */
ENTRY_POINT(tensor_pad)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	int axis = axis_arg(cx, fcinfo, 1, source.shape.rank);
	Number value = number_arg(cx, fcinfo, 4);
	Tensor result;

	CHECK(arrange_pad(cx, &source, axis, PG_GETARG_INT32(2), PG_GETARG_INT32(3), &value, &result));
	return tensor_result(cx, &result);
}

ENTRY_POINT(tensor_diag)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	Tensor result;

	CHECK(arrange_diagonal(cx, &source, &result));
	return tensor_result(cx, &result);
}
