/*
 * The functions of covariance as release 0.1.0 declares it, with a state of type internal. A
 * database uses them until ALTER EXTENSION UPDATE.
 */
#include "pg/aggregates/internal_state.h"
#include "pg/storage/fetch.h"

#include "core/aggregate/covariance.h"

typedef struct HeldCovariance
{
	void *pool;
	Covariance *state;
} HeldCovariance;

static Datum
hold_state(Context *cx, HeldCovariance *held, const Covariance *state)
{
	if (state != held->state)
	{
		Covariance *copy = context_allocate_in(cx, held->pool, covariance_size(state));

		CHECK(copy != NULL && context_copy(cx, copy, state, covariance_size(state)));
		if (held->state != NULL)
			pfree(held->state);
		held->state = copy;
	}
	return end_call(cx, PointerGetDatum(held));
}

ENTRY_POINT(tensor_covariance_add)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	HeldCovariance *held = own_state(fcinfo, sizeof(HeldCovariance));
	Covariance *state = held->state;
	Tensor row = scanned_tensor_arg(cx, fcinfo, 1);

	CHECK(covariance_add(cx, &state, &row));
	return hold_state(cx, held, state);
}

ENTRY_POINT(tensor_covariance_serialize)
{
	BEGIN_CALL(cx);
	const HeldCovariance *held = own_state(fcinfo, sizeof(HeldCovariance));

	return varlena_result(cx, "", 0, held->state, covariance_size(held->state));
}

/* The result is only read, by the combine function. */
ENTRY_POINT(tensor_covariance_deserialize)
{
	BEGIN_CALL(cx);
	(void) aggregate_memory(fcinfo);
	bytea *bytes = PG_GETARG_BYTEA_PP(0);
	HeldCovariance *held = palloc0(sizeof(HeldCovariance));

	held->state = allocate_result(cx, VARSIZE_ANY_EXHDR(bytes));
	CHECK(context_copy(cx, held->state, VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)));
	return end_call(cx, PointerGetDatum(held));
}

ENTRY_POINT(tensor_covariance_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	HeldCovariance *held = own_state(fcinfo, sizeof(HeldCovariance));
	const Covariance *other = ((HeldCovariance *) PG_GETARG_POINTER(1))->state;

	if (held->state == NULL)
		return hold_state(cx, held, other);
	CHECK(covariance_combine(cx, held->state, other));
	return hold_state(cx, held, held->state);
}

ENTRY_POINT(tensor_covariance_final)
{
	BEGIN_CALL(cx);
	Covariance *state = ((HeldCovariance *) own_state(fcinfo, sizeof(HeldCovariance)))->state;
	Tensor result;

	CHECK(covariance_flush(cx, state));
	if (state->rows < 2)
		PG_RETURN_NULL();
	CHECK(covariance_matrix(cx, state, &result));
	return tensor_result(cx, &result);
}
