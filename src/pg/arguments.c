/* Arguments other than tensors: numbers, dtypes and lists of integers. */
#include "pg/arguments.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/recognise.h"

Oid
argument_type(FunctionCallInfo fcinfo, int n)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, n);

	if (!OidIsValid(type))
	{
		Oid *declared = NULL;
		int count = 0;

		get_func_signature(fcinfo->flinfo->fn_oid, &declared, &count);
		type = n < count ? declared[n] : InvalidOid;
		pfree(declared);
	}
	return type < FirstGenbkiObjectId ? type : getBaseType(type);
}

Node *
argument_expression(FunctionCallInfo fcinfo, int n)
{
	Node *call = fcinfo->flinfo->fn_expr;
	List *args = call != NULL ? arguments_of(call) : NIL;

	return n < list_length(args) ? list_nth(args, n) : NULL;
}

bool
has_null_among_first(FunctionCallInfo fcinfo, int count)
{
	for (int n = 0; n < count; n++)
		if (PG_ARGISNULL(n))
			return true;
	return false;
}

bool
is_number_type(Oid type)
{
	return type == BOOLOID || type == INT2OID || type == INT4OID || type == INT8OID ||
		   type == FLOAT4OID || type == FLOAT8OID || type == NUMERICOID;
}

DType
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

static Number
number_of_string(Context *cx, char *string)
{
	Number number;

	CHECK(number_parse(cx, string, strlen(string), &number));
	pfree(string);
	return number;
}

Number
number_of_datum(Context *cx, Datum datum, Oid type)
{
	Number number;

	switch (type)
	{
		case BOOLOID:
			return number_from_i64(DatumGetBool(datum));
		case INT2OID:
			return number_from_i64(DatumGetInt16(datum));
		case INT4OID:
			return number_from_i64(DatumGetInt32(datum));
		case INT8OID:
			return number_from_i64(DatumGetInt64(datum));
		case FLOAT4OID:
			return number_from_f64(DatumGetFloat4(datum));
		case FLOAT8OID:
			return number_from_f64(DatumGetFloat8(datum));
		case NUMERICOID:
			number = number_of_string(cx, DatumGetCString(DirectFunctionCall1(numeric_out, datum)));
			number.integer = false;
			return number;
		case TEXTOID:
			return number_of_string(cx, TextDatumGetCString(datum));
		default:
			elog(ERROR, "type %u is not a number", type);
	}
}

Number
number_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	return number_of_datum(cx, PG_GETARG_DATUM(n), argument_type(fcinfo, n));
}

void
set_number_operand(Context *cx, Operand *operand, Datum datum, Oid type)
{
	Number number = number_of_datum(cx, datum, type);

	operand_set_number(operand, &number);
	if (type == BOOLOID)
		operand->tensor.dtype = DT_b8;
}

DType
dtype_of_datum(Context *cx, Datum datum)
{
	text *name = DatumGetTextPP(datum);
	DType dtype = DT_NONE;

	CHECK(dtype_parse(cx, VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name), &dtype));
	return dtype;
}

DType
dtype_arg(Context *cx, FunctionCallInfo fcinfo, int n, DType if_null)
{
	return PG_ARGISNULL(n) ? if_null : dtype_of_datum(cx, PG_GETARG_DATUM(n));
}

i64
integer_of_datum(Datum datum, Oid type)
{
	return type == BOOLOID	 ? DatumGetBool(datum)
		   : type == INT2OID ? DatumGetInt16(datum)
		   : type == INT4OID ? DatumGetInt32(datum)
							 : DatumGetInt64(datum);
}

bool
read_integer_array(Context *cx, Datum datum, Shape *list)
{
	ArrayType *array = DatumGetArrayTypeP(datum);

	if (ARR_NDIM(array) > 1)
		return FAIL(cx, STATUS_PARAMETER,
					"a shape or a list of axes must be a one-dimensional array");
	if (array_contains_nulls(array))
		return FAIL(cx, STATUS_NULL, "a shape or a list of axes cannot hold a NULL");
	*list = (Shape){.rank = ARR_NDIM(array) == 0 ? 0 : ARR_DIMS(array)[0]};
	TRY(shape_check_rank(cx, list->rank));
	memcpy(list->lengths, ARR_DATA_PTR(array), sizeof(i32) * (size_t) list->rank);
	return true;
}

Shape
shape_of_datum(Context *cx, Datum datum)
{
	Shape shape;

	CHECK(read_integer_array(cx, datum, &shape));
	return shape;
}

Shape
list_of_datum(Context *cx, Datum datum, Oid type)
{
	if (type == TEXTOID)
	{
		char *given = TextDatumGetCString(datum);

		type = strchr(given, '{') != NULL ? INT4ARRAYOID : INT4OID;
		datum = OidInputFunctionCall(type == INT4OID ? F_INT4IN : F_ARRAY_IN, given, INT4OID, -1);
	}
	return type == INT4OID ? (Shape){1, {DatumGetInt32(datum)}} : shape_of_datum(cx, datum);
}

Datum
shape_datum(const Shape *shape)
{
	Datum lengths[MAX_RANK];

	for (int axis = 0; axis < shape->rank; axis++)
		lengths[axis] = Int32GetDatum(shape->lengths[axis]);
	return PointerGetDatum(
		construct_array(lengths, shape->rank, INT4OID, sizeof(int32), true, TYPALIGN_INT));
}
