/* Taking a tensor apart into SQL values and rows. */
#include "pg/arguments.h"
#include "pg/storage/partial.h"
#include "pg/rows.h"

#include "utils/array.h"

static Datum
element_as_float8(Context *cx, const Tensor *tensor, size_t index)
{
	f64 value = 0;

	CHECK(element_to_f64(cx, tensor->dtype, tensor_at(tensor, index),
						 "Use a subscript and cast it, as in t[0]::numeric.", &value));
	return Float8GetDatum(value);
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
