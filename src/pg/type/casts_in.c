/* Casts from SQL's arrays and numbers to tensors. */
#include "pg/type/casts_in.h"

#include "pg/arguments.h"

#include "core/formats/text.h"
#include "core/formats/typmod.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

/* How a value becomes a tensor. */
typedef struct Conversion
{
	DType dtype; /* DT_NONE for the SQL type's own */
	CastMode mode;
	const Number *null_as;
} Conversion;

static bool
store_number(Context *cx, const Number *number, CastMode mode, const Tensor *tensor, size_t index)
{
	Element element;

	TRY(number_convert(cx, number, tensor->dtype, mode, &element));
	memcpy(tensor_at(tensor, index), &element, dtype_size(tensor->dtype));
	return true;
}

static bool
convert_items(Context *cx, ArrayType *array, const Conversion *how, const Tensor *result)
{
	Oid type = ARR_ELEMTYPE(array);
	int16 length = 0;
	bool by_value = false;
	char alignment = 0;
	array_iter items;

	get_typlenbyvalalign(type, &length, &by_value, &alignment);
	array_iter_setup(&items, (AnyArrayType *) array);
	for (size_t i = 0; i < result->count; i++)
	{
		bool is_null = false;
		Datum item = array_iter_next(&items, &is_null, (int) i, length, by_value, alignment);

		CHECK_FOR_INTERRUPTS();
		if (is_null && how->null_as == NULL)
			ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
							errmsg("a tensor cannot hold a null item"),
							errhint("Give a replacement with to_tensor(items, null_as => ...).")));

		Number number = is_null ? *how->null_as : number_of_datum(cx, item, type);

		TRY(store_number(cx, &number, how->mode, result, i));
	}
	return true;
}

void
check_array_of_numbers(Oid type)
{
	if (!is_number_type(get_base_element_type(type)))
		ereport(ERROR,
				(errcode(ERRCODE_DATATYPE_MISMATCH),
				 errmsg("expected a tensor or an array of numbers, not %s", format_type_be(type)),
				 errhint("Cast it to float8[], or to tensor.")));
}

static bool
read_array(Context *cx, Datum datum, const Conversion *how, Tensor *result)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	DType own = dtype_of_type(ARR_ELEMTYPE(array));
	Shape shape = {.rank = Max(ARR_NDIM(array), 1)};

	memcpy(shape.lengths, ARR_DIMS(array), sizeof(i32) * (size_t) ARR_NDIM(array));
	TRY(tensor_new(cx, how->dtype != DT_NONE ? how->dtype : own, &shape, result));
	if (ARR_HASNULL(array) || ARR_ELEMTYPE(array) == NUMERICOID)
		TRY(convert_items(cx, array, how, result));
	else
		TRY(convert_elements(cx, result->data, result->dtype, ARR_DATA_PTR(array), own,
							 result->count, how->mode));
	if (PointerGetDatum(array) != datum)
		pfree(array);
	return true;
}

static Tensor
convert_array(Context *cx, Datum datum, const Conversion *how)
{
	Tensor result;

	CHECK(read_array(cx, datum, how, &result));
	return result;
}

static Tensor
convert_number(Context *cx, Datum datum, Oid type, const Conversion *how)
{
	Number number = number_of_datum(cx, datum, type);
	Tensor result;

	CHECK(tensor_new(cx, how->dtype != DT_NONE ? how->dtype : dtype_of_type(type), &(Shape){0},
					 &result));
	CHECK(store_number(cx, &number, how->mode, &result, 0));
	return result;
}

static const Conversion as_it_is = {DT_NONE, CAST_ASSIGN, NULL};

Tensor
tensor_of_array(Context *cx, Datum datum)
{
	return convert_array(cx, datum, &as_it_is);
}

bool
assign_array(Context *cx, Datum datum, DType dtype, Tensor *result)
{
	return read_array(cx, datum, &(Conversion){dtype, CAST_ASSIGN, NULL}, result);
}

Tensor
tensor_of_number(Context *cx, Datum datum, Oid type)
{
	return convert_number(cx, datum, type, &as_it_is);
}

Tensor
tensor_of_text(Context *cx, Datum datum)
{
	text *written = DatumGetTextPP(datum);
	Tensor tensor;

	CHECK(text_read(cx, VARDATA_ANY(written), VARSIZE_ANY_EXHDR(written), &tensor));
	return tensor;
}

/* (value, typmod, explicit). Going straight to the modifier's dtype keeps a numeric exact. */
ENTRY_POINT(tensor_from_value)
{
	BEGIN_CALL(cx);
	Oid type = argument_type(fcinfo, 0);
	Modifier modifier;

	CHECK(typmod_decode(cx, PG_GETARG_INT32(1), &modifier));

	Conversion how = {modifier.dtype, PG_GETARG_BOOL(2) ? CAST_EXPLICIT : CAST_ASSIGN, NULL};
	Tensor result = is_number_type(type) ? convert_number(cx, PG_GETARG_DATUM(0), type, &how)
										 : convert_array(cx, PG_GETARG_DATUM(0), &how);

	CHECK(modifier_check_shape(cx, &modifier, &result.shape));
	return tensor_result(cx, &result);
}

/* to_tensor(items, dtype, null_as) */
ENTRY_POINT(tensor_from_items)
{
	BEGIN_CALL(cx);

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	Number null_as = number_from_f64(PG_ARGISNULL(2) ? 0 : PG_GETARG_FLOAT8(2));
	Conversion how = {dtype_arg(cx, fcinfo, 1, DT_NONE), CAST_ASSIGN,
					  PG_ARGISNULL(2) ? NULL : &null_as};
	Tensor result = convert_array(cx, PG_GETARG_DATUM(0), &how);

	return tensor_result(cx, &result);
}
