/* A literal or parameter, rounded for comparison with tensors of one float dtype. */
#include "pg/arguments.h"
#include "pg/array_items.h"
#include "pg/catalog.h"
#include "pg/storage/fetch.h"
#include "pg/type/casts_in.h"

#include "core/base/order.h"

static DType
float_dtype_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	DType dtype = dtype_of_datum(cx, PG_GETARG_DATUM(n));

	CHECK(dtype_is_float(dtype) ||
		  FAIL(cx, STATUS_PARAMETER, "expected a float dtype, not %s", dtype_name(dtype)));
	return dtype;
}

/* A value out of range stays as it is, and so equals no tensor of that dtype. */
static Datum
round_tensor(Datum datum, DType dtype)
{
	BEGIN_CALL(cx);
	Tensor given = tensor_of_datum(cx, datum);
	Tensor rounded;
	int order = 0;

	if (tensor_convert(cx, &given, dtype, CAST_ASSIGN, &rounded))
		CHECK(tensor_order(cx, &given, &rounded, &order));
	else
		CHECK(cx->error.status == STATUS_RANGE || cx->error.status == STATUS_LIMIT);
	return tensor_result(cx, order == 0 ? &given : &rounded);
}

/* (a tensor or an array of numbers, dtype) */
ENTRY_POINT(tensor_comparand)
{
	BEGIN_CALL(cx);
	DType dtype = float_dtype_arg(cx, fcinfo, 1);
	Oid type = getBaseType(get_fn_expr_argtype(fcinfo->flinfo, 0));
	Tensor rounded;

	if (is_tensor_type(type))
		return round_tensor(PG_GETARG_DATUM(0), dtype);
	check_array_of_numbers(type);
	if (!assign_array(cx, PG_GETARG_DATUM(0), dtype, &rounded))
	{
		/* A numeric may be out of every dtype's range, so this stands in for it. */
		const i64 equals_no_float = INT64_MAX;

		CHECK(cx->error.status == STATUS_RANGE);
		CHECK(tensor_from_data(cx, DT_i64, &(Shape){0}, &equals_no_float, &rounded));
	}
	return tensor_result(cx, &rounded);
}

/* The same for each tensor of an array. */
ENTRY_POINT(tensor_comparands)
{
	BEGIN_CALL(cx);
	DType dtype = float_dtype_arg(cx, fcinfo, 1);
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	Oid type = getBaseType(ARR_ELEMTYPE(array));

	CHECK(is_tensor_type(type) || FAIL(cx, STATUS_PARAMETER, "expected an array of tensors"));

	ArrayItems items = array_items(array, item_layout(type));
	ArrayBuildState *result = initArrayResult(type, CurrentMemoryContext, false);

	for (NullableDatum item; array_next_item(&items, &item);)
	{
		CHECK(context_continue(cx));
		accumArrayResult(result, item.isnull ? 0 : round_tensor(item.value, dtype), item.isnull,
						 type, CurrentMemoryContext);
	}
	return makeMdArrayResult(result, ARR_NDIM(array), ARR_DIMS(array), ARR_LBOUND(array),
							 CurrentMemoryContext, false);
}
