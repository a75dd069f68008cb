/* Constructors. */
#include "pg/arguments.h"
#include "pg/storage/fetch.h"

#include "core/ops/shape/construct.h"
#include "core/ops/shape/random.h"

#include "utils/builtins.h"

static Datum
full(FunctionCallInfo fcinfo, Context *cx, Number value)
{
	Shape shape = shape_arg(cx, fcinfo, 0);
	Tensor result;

	CHECK(
		construct_full(cx, dtype_arg(cx, fcinfo, PG_NARGS() - 1, DT_f64), &shape, &value, &result));
	return tensor_result(cx, &result);
}

/* tensor_full(shape, value, dtype) */
ENTRY_POINT(tensor_full)
{
	BEGIN_CALL(cx);

	return full(fcinfo, cx, number_arg(cx, fcinfo, 1));
}

ENTRY_POINT(tensor_zeros)
{
	BEGIN_CALL(cx);

	return full(fcinfo, cx, number_from_i64(0));
}

ENTRY_POINT(tensor_ones)
{
	BEGIN_CALL(cx);

	return full(fcinfo, cx, number_from_i64(1));
}

/* fill_batch_like(t, shape, value, dtype, input_axis, output_axis) */
ENTRY_POINT(tensor_fill_batch_like)
{
	BEGIN_CALL(cx);

	if (has_null_among_first(fcinfo, 3) || PG_ARGISNULL(4) || PG_ARGISNULL(5))
		PG_RETURN_NULL();

	Tensor like = header_arg(cx, fcinfo, 0);
	Shape shape = shape_arg(cx, fcinfo, 1);
	Number value = number_arg(cx, fcinfo, 2);
	DType dtype = dtype_arg(cx, fcinfo, 3, like.dtype);
	int input_axis = axis_arg(cx, fcinfo, 4, like.shape.rank);
	int output_axis = axis_arg(cx, fcinfo, 5, shape.rank);
	Element element;
	Tensor result;

	shape.lengths[output_axis] = like.shape.lengths[input_axis];
	CHECK(number_to_fill(cx, &value, dtype, false, &element));
	CHECK(tensor_filled(cx, dtype, &shape, &element, &result));
	return tensor_result(cx, &result);
}

/* tensor_eye(n, dtype) */
ENTRY_POINT(tensor_eye)
{
	BEGIN_CALL(cx);
	Tensor result;

	CHECK(construct_eye(cx, dtype_arg(cx, fcinfo, 1, DT_f64), PG_GETARG_INT32(0), &result));
	return tensor_result(cx, &result);
}

/* A bigint or a float8. A long double holds either exactly. */
static long double
exact_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	Number number = number_arg(cx, fcinfo, n);

	return number.integer ? (long double) PG_GETARG_INT64(n) : number.real;
}

/* tensor_linspace(start, stop, count, dtype) */
ENTRY_POINT(tensor_linspace)
{
	BEGIN_CALL(cx);
	Tensor result;

	CHECK(construct_linspace(cx, dtype_arg(cx, fcinfo, 3, DT_f64), exact_arg(cx, fcinfo, 0),
							 exact_arg(cx, fcinfo, 1), PG_GETARG_INT32(2), &result));
	return tensor_result(cx, &result);
}

/* tensor_arange(start, stop, step, dtype) */
ENTRY_POINT(tensor_arange)
{
	BEGIN_CALL(cx);
	Number start = number_arg(cx, fcinfo, 0);
	Number stop = number_arg(cx, fcinfo, 1);
	Number step = number_arg(cx, fcinfo, 2);
	Tensor result;

	CHECK(construct_arange(cx, dtype_arg(cx, fcinfo, 3, DT_f64), &start, &stop, &step, &result));
	return tensor_result(cx, &result);
}

/* (shape, seed, dtype). Without a seed, one is drawn from random(), which follows setseed(). */
static Datum
random_tensor(FunctionCallInfo fcinfo, __typeof__(random_uniform) *generate)
{
	BEGIN_CALL(cx);

	if (PG_ARGISNULL(0) || PG_ARGISNULL(2))
		PG_RETURN_NULL();

	Shape shape = shape_arg(cx, fcinfo, 0);
	u64 seed = PG_ARGISNULL(1) ? (u64) (DatumGetFloat8(DirectFunctionCall1(drandom, 0)) * 0x1p64)
							   : (u64) PG_GETARG_INT64(1);
	Tensor result;

	CHECK(generate(cx, dtype_arg(cx, fcinfo, 2, DT_f64), &shape, seed, &result));
	return tensor_result(cx, &result);
}

ENTRY_POINT(tensor_random)
{
	return random_tensor(fcinfo, random_uniform);
}

ENTRY_POINT(tensor_randn)
{
	return random_tensor(fcinfo, random_normal);
}
