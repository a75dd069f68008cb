/* Casts from tensors to SQL's arrays and numbers. */
#include "pg/arguments.h"
#include "pg/storage/fetch.h"

#include "core/base/element_text.h"

#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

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
	ASSERT(dtype != DT_NONE);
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

	ASSERT(dtype != DT_NONE && overhead % MAXIMUM_ALIGNOF == 0);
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
