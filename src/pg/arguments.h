/* Arguments other than tensors: numbers, dtypes and lists of integers. */
#pragma once

#include "pg/call.h"

#include "core/base/operand.h"

/* The type that the function was declared with, or called with if it takes any. */
Oid argument_type(FunctionCallInfo fcinfo, int n);
/* The argument's expression, or NULL if the caller did not say. */
struct Node *argument_expression(FunctionCallInfo fcinfo, int n);
/* For functions that are not STRICT because later arguments may be NULL. */
bool has_null_among_first(FunctionCallInfo fcinfo, int count);

bool is_number_type(Oid type);
/* For such a type; numeric counts as float64. */
DType dtype_of_type(Oid type);
/* From boolean, any number type, or text. */
Number number_of_datum(Context *cx, Datum datum, Oid type);
Number number_arg(Context *cx, FunctionCallInfo fcinfo, int n);
/* A boolean is a number of dtype bool. */
void set_number_operand(Context *cx, Operand *operand, Datum datum, Oid type);

DType dtype_of_datum(Context *cx, Datum datum);
DType dtype_arg(Context *cx, FunctionCallInfo fcinfo, int n, DType if_null);

/* From boolean or any integer type. */
i64 integer_of_datum(Datum datum, Oid type);

/* An integer, an integer[], or the text of either, which is what an untyped parameter becomes. */
Shape list_of_datum(Context *cx, Datum datum, Oid type);
/* An int[] of at most MAX_RANK items, whose values are not checked. */
bool read_integer_array(Context *cx, Datum datum, Shape *list);
Shape shape_of_datum(Context *cx, Datum datum);
#define shape_arg(cx, fcinfo, n) shape_of_datum(cx, (fcinfo)->args[n].value)
Datum shape_datum(const Shape *shape);

/* An axis that may count from the end, as one in [0, rank). */
static inline int
axis_arg(Context *cx, FunctionCallInfo fcinfo, int n, int rank)
{
	int axis = 0;

	CHECK(shape_axis(cx, rank, PG_GETARG_INT32(n), &axis));
	return axis;
}

/* The result of a function that is not STRICT and has nothing to do. */
static inline Datum
unchanged_first_argument(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_GETARG_DATUM(0);
}
