/* Reductions within one tensor, to a SQL value or along axes. */
#include "pg/arguments.h"
#include "pg/functions/fused.h"

#include "core/reduce/reduce.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

/* An integer, an integer[], or the text of either, which is what an untyped parameter becomes. */
static Shape
axes_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	Oid type = argument_type(fcinfo, n);
	Datum axes = PG_GETARG_DATUM(n);

	if (type == TEXTOID)
	{
		char *given = TextDatumGetCString(axes);

		type = strchr(given, '{') != NULL ? INT4ARRAYOID : INT4OID;
		axes = OidInputFunctionCall(type == INT4OID ? F_INT4IN : F_ARRAY_IN, given, INT4OID, -1);
	}
	return type == INT4OID ? (Shape){1, {DatumGetInt32(axes)}} : shape_of_datum(cx, axes);
}

/* From argument `n` on, a function may have skip_nan, and after it ddof or p. */
static inline Reduction
reduction_arg(FunctionCallInfo fcinfo, ReductionKind kind, int n)
{
	Reduction reduction = {kind, n < PG_NARGS() && PG_GETARG_BOOL(n), 0, 0.5};

	if (kind == REDUCE_VAR || kind == REDUCE_STD)
		reduction.ddof = PG_GETARG_INT32(n + 1);
	if (kind == REDUCE_NORM)
		reduction.parameter = PG_GETARG_FLOAT8(n + 1);
	return reduction;
}

static Datum
whole(FunctionCallInfo fcinfo, const Reduction *reduction)
{
	BEGIN_CALL(cx);
	Stream storage;
	const Stream *stream = stream_arg(cx, fcinfo, &storage);
	f64 value = 0;

	CHECK(reduce_whole(cx, stream, reduction, &value));
	if (reduction->kind == REDUCE_ANY || reduction->kind == REDUCE_ALL)
		return end_call(cx, BoolGetDatum(value != 0));
	return end_call(cx, reduction->kind >= REDUCE_NONZERO ? Int32GetDatum((int32) value)
														  : Float8GetDatum(value));
}

static Datum
along(FunctionCallInfo fcinfo, const Reduction *reduction, int axes_at, bool keepdims)
{
	BEGIN_CALL(cx);
	Stream storage;
	const Stream *stream = stream_arg(cx, fcinfo, &storage);
	Shape axes = axes_arg(cx, fcinfo, axes_at);
	Tensor result;

	CHECK(reduce_along(cx, stream, reduction, &axes, keepdims, &result));
	return tensor_result(cx, &result);
}

/* name(t, options) and name(t, axes, keepdims, options) */
#define REDUCTION(name, kind)                                   \
	ENTRY_POINT(tensor_##name)                                  \
	{                                                           \
		Reduction reduction = reduction_arg(fcinfo, kind, 1);   \
                                                                \
		return whole(fcinfo, &reduction);                       \
	}                                                           \
	ENTRY_POINT(tensor_##name##_along)                          \
	{                                                           \
		Reduction reduction = reduction_arg(fcinfo, kind, 3);   \
                                                                \
		return along(fcinfo, &reduction, 1, PG_GETARG_BOOL(2)); \
	}
REDUCTION(reduce_sum, REDUCE_SUM)
REDUCTION(reduce_prod, REDUCE_PROD)
REDUCTION(reduce_mean, REDUCE_MEAN)
REDUCTION(reduce_min, REDUCE_MIN)
REDUCTION(reduce_max, REDUCE_MAX)
REDUCTION(reduce_median, REDUCE_QUANTILE)
REDUCTION(reduce_var, REDUCE_VAR)
REDUCTION(reduce_std, REDUCE_STD)
REDUCTION(norm, REDUCE_NORM)
REDUCTION(reduce_logsumexp, REDUCE_LOGSUMEXP)
REDUCTION(reduce_any, REDUCE_ANY)
REDUCTION(reduce_all, REDUCE_ALL)
REDUCTION(count_nonzero, REDUCE_NONZERO)
REDUCTION(argmin, REDUCE_ARGMIN)
REDUCTION(argmax, REDUCE_ARGMAX)

/* reduce_quantile(t, q) and reduce_quantile(t, q, axis) */
ENTRY_POINT(tensor_reduce_quantile)
{
	Reduction reduction = {.kind = REDUCE_QUANTILE, .parameter = PG_GETARG_FLOAT8(1)};

	return PG_NARGS() == 2 ? whole(fcinfo, &reduction) : along(fcinfo, &reduction, 2, false);
}

/* reduce_to_1d(t, axis, scale) */
ENTRY_POINT(tensor_reduce_to_1d)
{
	BEGIN_CALL(cx);
	Stream storage;
	const Stream *stream = stream_arg(cx, fcinfo, &storage);
	Number scale = number_arg(cx, fcinfo, 2);
	Tensor result;

	CHECK(reduce_to_1d(cx, stream, PG_GETARG_INT32(1), &scale, &result));
	return tensor_result(cx, &result);
}
