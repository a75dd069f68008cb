/* The aggregate covariance. */
#include "pg/aggregates/internal_state.h"
#include "pg/storage/fetch.h"

#include "core/aggregate/covariance.h"

ENTRY_POINT(tensor_covariance_add)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	Covariance *state = own_state(fcinfo, sizeof(Covariance));
	Tensor row = scanned_tensor_arg(cx, fcinfo, 1);

	CHECK(covariance_add(cx, state, &row));
	return end_call(cx, PointerGetDatum(state));
}

/* Flushing changes how the state is kept and not what it says, so a window can go on after it. */
static const Scatter *
scatter_arg(Context *cx, FunctionCallInfo fcinfo)
{
	Covariance *state = own_state(fcinfo, sizeof(Covariance));

	CHECK(covariance_flush(cx, state));
	return state->scatter;
}

ENTRY_POINT(tensor_covariance_serialize)
{
	BEGIN_CALL(cx);
	const Scatter *scatter = scatter_arg(cx, fcinfo);
	bytea *bytes = new_bytea(cx, scatter_size(scatter));

	CHECK(context_copy(cx, VARDATA(bytes), scatter, scatter_size(scatter)));
	return end_call(cx, PointerGetDatum(bytes));
}

/* The result is only read, by the combine function. */
ENTRY_POINT(tensor_covariance_deserialize)
{
	BEGIN_CALL(cx);
	(void) aggregate_memory(fcinfo);
	bytea *bytes = PG_GETARG_BYTEA_PP(0);
	Covariance *state = palloc0(sizeof(Covariance));

	state->scatter = allocate_result(cx, VARSIZE_ANY_EXHDR(bytes));
	CHECK(context_copy(cx, state->scatter, VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)));
	return end_call(cx, PointerGetDatum(state));
}

ENTRY_POINT(tensor_covariance_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	Covariance *state = own_state(fcinfo, sizeof(Covariance));
	Covariance *other = (Covariance *) PG_GETARG_POINTER(1);

	CHECK(covariance_flush(cx, other) && covariance_combine(cx, state, other->scatter));
	return end_call(cx, PointerGetDatum(state));
}

ENTRY_POINT(tensor_covariance_final)
{
	BEGIN_CALL(cx);
	const Scatter *scatter = scatter_arg(cx, fcinfo);
	Tensor result;

	if (scatter->rows < 2)
		PG_RETURN_NULL();
	CHECK(covariance_matrix(cx, scatter, &result));
	return tensor_result(cx, &result);
}
