/* The aggregate tensor_scatter_agg, and its state type. */
#include "pg/aggregates/flat_state.h"

#include "core/aggregate/scattered_sums.h"

#include "utils/array.h"

STATE_TYPE(tensor_scatter_state, scattered_check, scattered_check)

/* For the first row, a call from outside an aggregate, and every error. */
static __attribute__((noinline)) Datum
add_with_checks(FunctionCallInfo fcinfo, const i64 *index, int length)
{
	BEGIN_CALL(cx);
	Shape shape = shape_arg(cx, fcinfo, 3);
	ScatteredSums *state = PG_ARGISNULL(0) ? NULL : writable_state(cx, fcinfo, scattered_check);

	CHECK(scattered_add(cx, &state, &shape, index, length, PG_GETARG_FLOAT8(2)));
	return STATE_RESULT(cx, fcinfo, state, scattered_size);
}

/* False also if the argument would have to be unpacked. */
static inline bool
is_shape(const Shape *shape, const ArrayType *given)
{
	TRY(!VARATT_IS_EXTENDED(given) && ARR_NDIM(given) == 1 && !ARR_HASNULL(given));
	TRY(ARR_DIMS(given)[0] == shape->rank);
	for (int axis = 0; axis < shape->rank; axis++)
		TRY(shape->lengths[axis] == ((const i32 *) ARR_DATA_PTR(given))[axis]);
	return true;
}

/* (state, index, value, shape). A row should cost little more than it does in a sum of numbers. */
static pg_attribute_always_inline Datum
add_at(FunctionCallInfo fcinfo, const i64 *index, int length)
{
	ScatteredSums *state = PG_ARGISNULL(0) ? NULL : owned_state(fcinfo);
	u32 offset = 0;
	int axis = 0;

	if (state == NULL || state->shape.rank != length ||
		!is_shape(&state->shape, (const ArrayType *) PG_GETARG_POINTER(3)) ||
		!scattered_locate(&state->shape, index, &offset, &axis))
		return add_with_checks(fcinfo, index, length);
	scattered_add_at(state, offset, PG_GETARG_FLOAT8(2));
	return PG_GETARG_DATUM(0);
}

static inline bool
is_skipped_row(FunctionCallInfo fcinfo)
{
	return PG_ARGISNULL(1) || PG_ARGISNULL(2) || PG_ARGISNULL(3);
}

ENTRY_POINT(tensor_scatter_state_add)
{
	if (is_skipped_row(fcinfo))
		return unchanged_first_argument(fcinfo);
	return add_at(fcinfo, &(i64){PG_GETARG_INT64(1)}, 1);
}

ENTRY_POINT(tensor_scatter_state_add_by_axes)
{
	if (is_skipped_row(fcinfo))
		return unchanged_first_argument(fcinfo);

	ArrayType *index = PG_GETARG_ARRAYTYPE_P(1);

	if (ARR_NDIM(index) > 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("an index must be a one-dimensional array")));
	if (ARR_HASNULL(index) && array_contains_nulls(index))
		return unchanged_first_argument(fcinfo);
	return add_at(fcinfo, (const i64 *) ARR_DATA_PTR(index),
				  ARR_NDIM(index) == 0 ? 0 : ARR_DIMS(index)[0]);
}

/* Either state is NULL if its worker saw no rows. */
ENTRY_POINT(tensor_scatter_state_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	ScatteredSums *state = PG_ARGISNULL(0) ? copied_state_arg(cx, fcinfo, 1, scattered_check)
										   : writable_state(cx, fcinfo, scattered_check);

	CHECK(PG_ARGISNULL(0) ||
		  scattered_combine(cx, state, state_arg(cx, fcinfo, 1, scattered_check)));
	return STATE_RESULT(cx, fcinfo, state, scattered_size);
}

ENTRY_POINT(tensor_scatter_state_final)
{
	BEGIN_CALL(cx);
	Tensor result;

	CHECK(scattered_result(cx, state_arg(cx, fcinfo, 0, scattered_check), &result));
	return tensor_result(cx, &result);
}
