/* The aggregate tensor_scatter_agg. Its state is the float64 tensor that it returns. */
#include "pg/aggregates/flat_state.h"

#include "core/aggregate/row_shape.h"
#include "core/shapes/selection.h"

#include "utils/array.h"

#define BLOCK ((size_t) 1 << 16)

/* Makes a copy of the first argument unless it is ours to change. */
static void
open_writable_totals(Context *cx, FunctionCallInfo fcinfo, Tensor *totals)
{
	void *state = owns_state(fcinfo) ? PG_GETARG_POINTER(0) : copied_arg(cx, fcinfo, 0);

	CHECK(tensor_open(cx, state, VARSIZE(state), totals));
}

static void
check_totals(Context *cx, const Tensor *totals, const Shape *shape)
{
	CHECK(totals->dtype == DT_f64 ||
		  FAIL(cx, STATUS_PARAMETER, "the state of tensor_scatter_agg() must be float64, not %s",
			   dtype_name(totals->dtype)));
	CHECK(check_row_shape(cx, &totals->shape, shape));
}

/* False, with the axis at fault, if an entry is out of range. */
static inline bool
locate(const StoredHeader *totals, const i64 *index, f64 **element, int *axis)
{
	i64 offset = 0;

	for (*axis = 0; *axis < totals->rank; ++*axis)
	{
		i64 length = totals->lengths[*axis];
		i64 entry = index[*axis] < 0 ? index[*axis] + length : index[*axis];

		TRY(entry >= 0 && entry < length);
		offset = offset * length + entry;
	}
	*element = (f64 *) ((char *) totals + HEADER_BYTES(totals->rank)) + offset;
	return true;
}

/* For the first row, a call from outside an aggregate, and every error. */
static __attribute__((noinline)) Datum
add_with_checks(FunctionCallInfo fcinfo, const i64 *index, int count)
{
	BEGIN_CALL(cx);
	Shape shape = shape_arg(cx, fcinfo, 3);
	Tensor totals;
	f64 *element = NULL;
	int axis = 0;

	if (PG_ARGISNULL(0))
		CHECK(tensor_filled(cx, DT_f64, &shape, &(Element){.as_f64 = 0}, &totals));
	else
		open_writable_totals(cx, fcinfo, &totals);
	check_totals(cx, &totals, &shape);
	CHECK(count == shape.rank ||
		  FAIL(cx, STATUS_INDEX, "an index into shape %s needs one entry for each axis, not %d",
			   shape_text(&shape).text, count));
	if (!locate(totals.stored, index, &element, &axis))
	{
		fail_index(cx, psprintf("%lld", (long long) index[axis]), axis, shape.lengths[axis]);
		raise_error(cx);
	}
	*element += PG_GETARG_FLOAT8(2);
	return tensor_result(cx, &totals);
}

/* Whether the state is float64, of rank `count`, and of the shape that this row gives. */
static inline bool
fits_row(const StoredHeader *totals, const ArrayType *shape, int count)
{
	TRY(!VARATT_IS_EXTENDED(shape) && ARR_NDIM(shape) == 1 && !ARR_HASNULL(shape));
	TRY(totals->dtype == DT_f64 && totals->rank == count && ARR_DIMS(shape)[0] == count);
	for (int axis = 0; axis < count; axis++)
		TRY(totals->lengths[axis] == ((const i32 *) ARR_DATA_PTR(shape))[axis]);
	return true;
}

/* (state, index, value, shape). A row should cost little more than it does in a sum of numbers. */
static inline Datum
add_at(FunctionCallInfo fcinfo, const i64 *index, int count)
{
	const StoredHeader *totals = (const StoredHeader *) PG_GETARG_POINTER(0);
	f64 *element = NULL;
	int axis = 0;

	if (PG_ARGISNULL(0) || !owns_state(fcinfo) ||
		!fits_row(totals, (const ArrayType *) PG_GETARG_POINTER(3), count) ||
		!locate(totals, index, &element, &axis))
		return add_with_checks(fcinfo, index, count);
	*element += PG_GETARG_FLOAT8(2);
	return PointerGetDatum(totals);
}

static inline bool
is_skipped_row(FunctionCallInfo fcinfo)
{
	return PG_ARGISNULL(1) || PG_ARGISNULL(2) || PG_ARGISNULL(3);
}

ENTRY_POINT(tensor_scatter_add_at)
{
	if (is_skipped_row(fcinfo))
		return unchanged_first_argument(fcinfo);
	return add_at(fcinfo, &(i64){PG_GETARG_INT64(1)}, 1);
}

ENTRY_POINT(tensor_scatter_add_at_axes)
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
ENTRY_POINT(tensor_scatter_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	Kernel add = kernel_for_operation(cx->host->kernels, OP_add, DT_f64);
	Tensor other = tensor_arg(cx, fcinfo, 1);
	Tensor totals;

	check_totals(cx, &other, &other.shape);
	if (PG_ARGISNULL(0))
		return tensor_result(cx, &other);
	open_writable_totals(cx, fcinfo, &totals);
	check_totals(cx, &totals, &other.shape);
	for (size_t done = 0; done < totals.count; done += BLOCK)
	{
		void *block = tensor_at(&totals, done);

		CHECK(context_continue(cx));
		add(block, (const void *[MAX_ARITY]){block, tensor_at(&other, done)},
			LESSER(BLOCK, totals.count - done));
	}
	return tensor_result(cx, &totals);
}
