/* Functions that pick elements out of a tensor, into a tensor, a number or rows. */
#include "pg/arguments.h"
#include "pg/casts.h"
#include "pg/operand_cache.h"
#include "pg/partial.h"
#include "pg/rows.h"

#include "core/element_text.h"
#include "core/take.h"

#include "utils/array.h"

static Datum
element_as_float8(Context *cx, const Tensor *tensor, size_t index)
{
	long double exact = element_value(tensor->dtype, tensor->data, index);

	if ((f64) exact != exact && !dtype_is_float(tensor->dtype))
	{
		error_set(cx, STATUS_RANGE, "value %s cannot be held exactly by double precision",
				  element_text(cx->host, tensor->dtype, tensor_at(tensor, index)).text);
		error_hint(cx, "Use a subscript and cast it, as in t[0]::numeric.");
		raise_error(cx);
	}
	return Float8GetDatum((f64) exact);
}

/* item(t, VARIADIC index) */
ENTRY_POINT(tensor_item)
{
	BEGIN_CALL(cx);
	ArrayType *index = PG_GETARG_ARRAYTYPE_P(1);

	if (array_contains_nulls(index))
		PG_RETURN_NULL();

	PartialTensor source = partial_open(cx, PG_GETARG_DATUM(0));
	Selection selection;

	CHECK(select_item(cx, &source.tensor.shape, (const i64 *) ARR_DATA_PTR(index),
					  ArrayGetNItems(ARR_NDIM(index), ARR_DIMS(index)), &selection));
	if (source.tensor.data != NULL)
		return end_call(cx, element_as_float8(cx, &source.tensor, (size_t) selection.offset));

	Tensor item = partial_read(cx, &source, &selection);

	return end_call(cx, element_as_float8(cx, &item, 0));
}

static Datum
sliced(Context *cx, FunctionCallInfo fcinfo, Slice slice)
{
	PartialTensor source = partial_open(cx, PG_GETARG_DATUM(0));
	Selection selection = select_all(&source.tensor.shape);

	select_slice(&selection, axis_arg(cx, fcinfo, 1, source.tensor.shape.rank), slice);

	Tensor result = partial_read(cx, &source, &selection);

	return tensor_result(cx, &result);
}

/* slice(t, axis, start, stop, step) */
ENTRY_POINT(tensor_slice)
{
	BEGIN_CALL(cx);

	if (has_null_among_first(fcinfo, 2) || PG_ARGISNULL(4))
		PG_RETURN_NULL();

	i64 step = PG_GETARG_INT64(4);
	Slice slice =
		step > 0 ? (Slice){BEFORE_ALL, AFTER_ALL, step} : (Slice){AFTER_ALL, BEFORE_ALL, step};

	CHECK(step != 0 || FAIL(cx, STATUS_PARAMETER, "the step of a slice cannot be 0"));
	if (!PG_ARGISNULL(2))
		slice.start = PG_GETARG_INT64(2);
	if (!PG_ARGISNULL(3))
		slice.stop = PG_GETARG_INT64(3);
	return sliced(cx, fcinfo, slice);
}

/* flip(t, axis) */
ENTRY_POINT(tensor_flip)
{
	BEGIN_CALL(cx);

	return sliced(cx, fcinfo, (Slice){AFTER_ALL, BEFORE_ALL, -1});
}

/* (t, indices or mask, axis). A table that every row looks up in is detoasted only once. */
static Datum
look_up(FunctionCallInfo fcinfo, __typeof__(take_indices) *take)
{
	BEGIN_CALL(cx);
	FmgrInfo *site = fcinfo->flinfo;
	Operand source;
	Tensor result;

	if (site->fn_extra == NULL)
	{
		site->fn_extra = MemoryContextAlloc(site->fn_mcxt, sizeof(OperandCache));
		operand_cache_start(site->fn_extra, fcinfo, 0, site->fn_mcxt);
	}
	operand_cache_fetch(cx, site->fn_extra, PG_GETARG_DATUM(0), &source);

	Tensor picks = tensor_like_arg(cx, fcinfo, 1);

	CHECK(take(cx, &source.tensor, &picks, axis_arg(cx, fcinfo, 2, source.tensor.shape.rank),
			   &result));
	return tensor_result(cx, &result);
}

ENTRY_POINT(tensor_take)
{
	return look_up(fcinfo, take_indices);
}

ENTRY_POINT(tensor_take_along_axis)
{
	return look_up(fcinfo, take_along_axis);
}

ENTRY_POINT(tensor_compress)
{
	return look_up(fcinfo, take_masked);
}

/* one_hot(indices, depth, dtype) */
ENTRY_POINT(tensor_one_hot)
{
	BEGIN_CALL(cx);
	Tensor indices = tensor_like_arg(cx, fcinfo, 0);
	Tensor result;

	CHECK(one_hot(cx, &indices, PG_GETARG_INT32(1), dtype_arg(cx, fcinfo, 2, DT_f32), &result));
	return tensor_result(cx, &result);
}

/* unstack(t, axis) */
ENTRY_POINT(tensor_unstack)
{
	BEGIN_CALL(cx);
	ReturnSetInfo *rows = rows_start(fcinfo);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	int axis = axis_arg(cx, fcinfo, 1, source.shape.rank);

	for (i32 index = 0; index < source.shape.lengths[axis]; index++)
	{
		Selection selection = select_all(&source.shape);
		Tensor part;

		select_position(&selection, axis, index);
		CHECK(selection_read(cx, &source, &selection, &part));
		rows_add(rows, (Datum[]){Int32GetDatum(index), tensor_datum(cx, &part)});
		pfree(part.stored);
	}
	return end_call(cx, (Datum) 0);
}

ENTRY_POINT(tensor_elements)
{
	BEGIN_CALL(cx);
	ReturnSetInfo *rows = rows_start(fcinfo);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	/* Each row takes a copy, so one array serves as the counter. */
	Datum index = shape_datum(&(Shape){.rank = source.shape.rank});
	i32 *position = (i32 *) ARR_DATA_PTR((ArrayType *) DatumGetPointer(index));

	for (size_t i = 0; i < source.count; i++)
	{
		rows_add(rows, (Datum[]){index, element_as_float8(cx, &source, i)});
		for (int axis = source.shape.rank - 1;
			 axis >= 0 && ++position[axis] == source.shape.lengths[axis]; axis--)
			position[axis] = 0;
	}
	return end_call(cx, (Datum) 0);
}
