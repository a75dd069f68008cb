/* Casts between tensors and SQL's arrays and numbers. */
#include "pg/casts.h"

#include "pg/arguments.h"

#include "core/element_text.h"
#include "core/text.h"
#include "core/typmod.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

/* How a value becomes a tensor. */
typedef struct Conversion
{
	DType dtype; /* DT_NONE for the SQL type's own */
	CastMode mode;
	const Number *null_as;
} Conversion;

static DType
dtype_of_type(Oid type)
{
	switch (type)
	{
		case BOOLOID:
			return DT_b8;
		case INT2OID:
			return DT_i16;
		case INT4OID:
			return DT_i32;
		case INT8OID:
			return DT_i64;
		case FLOAT4OID:
			return DT_f32;
		default:
			return DT_f64;
	}
}

static void
store_number(Context *cx, const Number *number, CastMode mode, const Tensor *tensor, size_t index)
{
	Element element;

	CHECK(number_convert(cx, number, tensor->dtype, mode, &element));
	memcpy(tensor_at(tensor, index), &element, dtype_size(tensor->dtype));
}

static void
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

		store_number(cx, &number, how->mode, result, i);
	}
}

static Tensor
convert_array(Context *cx, Datum datum, const Conversion *how)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	DType own = dtype_of_type(ARR_ELEMTYPE(array));
	Shape shape = {.rank = Max(ARR_NDIM(array), 1)};
	Tensor result;

	memcpy(shape.lengths, ARR_DIMS(array), sizeof(i32) * (size_t) ARR_NDIM(array));
	CHECK(tensor_new(cx, how->dtype != DT_NONE ? how->dtype : own, &shape, &result));
	if (ARR_HASNULL(array) || ARR_ELEMTYPE(array) == NUMERICOID)
		convert_items(cx, array, how, &result);
	else
		CHECK(convert_elements(cx, result.data, result.dtype, ARR_DATA_PTR(array), own,
							   result.count, how->mode));
	if (PointerGetDatum(array) != datum)
		pfree(array);
	return result;
}

static Tensor
convert_number(Context *cx, Datum datum, Oid type, const Conversion *how)
{
	Number number = number_of_datum(cx, datum, type);
	Tensor result;

	CHECK(tensor_new(cx, how->dtype != DT_NONE ? how->dtype : dtype_of_type(type), &(Shape){0},
					 &result));
	store_number(cx, &number, how->mode, &result, 0);
	return result;
}

static const Conversion as_it_is = {DT_NONE, CAST_ASSIGN, NULL};

Tensor
tensor_of_array(Context *cx, Datum datum)
{
	return convert_array(cx, datum, &as_it_is);
}

Tensor
tensor_of_number(Context *cx, Datum datum, Oid type)
{
	return convert_number(cx, datum, type, &as_it_is);
}

Tensor
tensor_like_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	Oid type = argument_type(fcinfo, n);
	Tensor tensor;

	/* The only type of ours is the tensor. */
	if (type >= FirstNormalObjectId)
		return tensor_arg(cx, fcinfo, n);
	if (is_number_type(type))
		return tensor_of_number(cx, PG_GETARG_DATUM(n), type);
	if (type != TEXTOID)
		return tensor_of_array(cx, PG_GETARG_DATUM(n));

	text *written = PG_GETARG_TEXT_PP(n);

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

/* By way of the shortest digits, so that the numeric casts back to the same element. */
static Datum
numeric_of_element(const Tensor *tensor, size_t index)
{
	Element element = {.as_u64 = 0};

	memcpy(&element, tensor_at(tensor, index), dtype_size(tensor->dtype));

	ElementText digits =
		element_text(&backend_host, tensor->dtype == DT_b8 ? DT_u8 : tensor->dtype, &element);

	return DirectFunctionCall3(numeric_in, CStringGetDatum(digits.text),
							   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
}

static Oid
result_type(FunctionCallInfo fcinfo)
{
	Oid type = get_fn_expr_rettype(fcinfo->flinfo);

	return OidIsValid(type) ? type : get_func_rettype(fcinfo->flinfo->fn_oid);
}

ENTRY_POINT(tensor_to_number)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	Oid type = result_type(fcinfo);
	DType dtype = dtype_of_type(type);
	Element element;

	CHECK(tensor.count == 1 || FAIL(cx, STATUS_DATA, "cannot cast a tensor of shape %s to %s",
									shape_text(&tensor.shape).text, format_type_be(type)));
	if (type == NUMERICOID)
		return end_call(cx, numeric_of_element(&tensor, 0));
	CHECK(convert_elements(cx, &element, dtype, tensor.data, tensor.dtype, 1, CAST_EXPLICIT));
	return end_call(cx, fetch_att(&element, true, (int) dtype_size(dtype)));
}

static void
check_array_size(Context *cx, bool fits, const Tensor *tensor)
{
	CHECK(fits || FAIL(cx, STATUS_LIMIT, "a tensor of shape %s is too large for an SQL array",
					   shape_text(&tensor->shape).text));
}

/*
 * These two leave `*size` bytes for a header, write the items, and add their size. They stand in
 * for construct_md_array(), which cannot be canceled.
 */
static ArrayType *
numeric_items(Context *cx, const Tensor *tensor, size_t *size)
{
	StringInfoData bytes;

	/* Few numerics take fewer bytes in an array. */
	check_array_size(cx, tensor->count <= MaxAllocSize / 16, tensor);
	initStringInfo(&bytes);
	appendStringInfoSpaces(&bytes, (int) *size);
	for (size_t i = 0; i < tensor->count; i++)
	{
		Pointer item = DatumGetPointer(numeric_of_element(tensor, i));

		CHECK_FOR_INTERRUPTS();
		check_array_size(cx, bytes.len + INTALIGN(VARSIZE(item)) < MaxAllocSize, tensor);
		appendBinaryStringInfo(&bytes, item, (int) VARSIZE(item));
		appendBinaryStringInfo(&bytes, "\0\0\0", (int) INTALIGN(bytes.len) - bytes.len);
		pfree(item);
	}
	*size = (size_t) bytes.len;
	return (ArrayType *) bytes.data;
}

static ArrayType *
plain_items(Context *cx, const Tensor *tensor, DType dtype, size_t *size)
{
	size_t overhead = *size;

	*size += tensor->count * dtype_size(dtype);
	check_array_size(cx, tensor->count <= MaxAllocSize / sizeof(Datum) && AllocSizeIsValid(*size),
					 tensor);

	char *bytes = allocate_result(cx, *size);

	CHECK(convert_elements(cx, bytes + overhead, dtype, tensor->data, tensor->dtype, tensor->count,
						   CAST_EXPLICIT));
	return (ArrayType *) bytes;
}

ENTRY_POINT(tensor_to_array)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	Oid type = get_element_type(result_type(fcinfo));
	Shape shape = tensor.shape.rank > 0 ? tensor.shape : (Shape){1, {1}};
	size_t size = ARR_OVERHEAD_NONULLS(shape.rank);

	CHECK(shape.rank <= MAXDIM ||
		  FAIL(cx, STATUS_LIMIT, "an SQL array cannot have more than %d dimensions", MAXDIM));
	if (tensor.count == 0)
		return end_call(cx, PointerGetDatum(construct_empty_array(type)));

	ArrayType *array = type == NUMERICOID ? numeric_items(cx, &tensor, &size)
										  : plain_items(cx, &tensor, dtype_of_type(type), &size);

	memset(array, 0, ARR_OVERHEAD_NONULLS(shape.rank));
	SET_VARSIZE(array, size);
	array->ndim = shape.rank;
	array->elemtype = type;
	for (int axis = 0; axis < shape.rank; axis++)
	{
		ARR_DIMS(array)[axis] = shape.lengths[axis];
		ARR_LBOUND(array)[axis] = 1;
	}
	return end_call(cx, PointerGetDatum(array));
}
