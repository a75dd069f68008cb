/* The aggregates covariance and correlation, and their state type. */
#include "pg/aggregates/flat_state.h"

#include "core/aggregate/covariance.h"

STATE_TYPE(tensor_covariance_state, covariance_check, covariance_check)

static Covariance *
compact_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	Covariance *compact = NULL;

	CHECK(covariance_compact(cx, state_arg(cx, fcinfo, n, covariance_check), &compact));
	return compact;
}

/* Not STRICT, since the state of no rows is NULL. */
ENTRY_POINT(tensor_covariance_state_add)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	Covariance *state = PG_ARGISNULL(0) ? NULL : writable_state(cx, fcinfo, covariance_check);
	Tensor row = tensor_arg(cx, fcinfo, 1);

	CHECK(covariance_add(cx, &state, &row));
	prefetch_next_arg(fcinfo, 1);
	return STATE_RESULT(cx, fcinfo, state, covariance_size);
}

/* Either state is NULL if its worker saw no rows. */
ENTRY_POINT(tensor_covariance_state_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	Covariance *state =
		PG_ARGISNULL(0) ? compact_arg(cx, fcinfo, 1) : writable_state(cx, fcinfo, covariance_check);

	CHECK(PG_ARGISNULL(0) ||
		  covariance_combine(cx, state, state_arg(cx, fcinfo, 1, covariance_check)));
	return STATE_RESULT(cx, fcinfo, state, covariance_size);
}

/* A state that is to be stored has no use for its block. */
ENTRY_POINT(tensor_covariance_state_compact)
{
	BEGIN_CALL(cx);
	Covariance *compact = compact_arg(cx, fcinfo, 0);

	return new_state_result(cx, compact, covariance_size(compact));
}

/* Flushing changes how the state is kept and not what it says, so a window can go on after it. */
static Datum
finish(FunctionCallInfo fcinfo, __typeof__(covariance_matrix) *matrix)
{
	BEGIN_CALL(cx);
	Covariance *state = writable_state(cx, fcinfo, covariance_check);
	Tensor result;

	fcinfo->isnull = state->rows + state->pending < 2;
	if (fcinfo->isnull)
		return end_call(cx, 0);
	CHECK(covariance_flush(cx, state) && matrix(cx, state, &result));
	return tensor_result(cx, &result);
}

ENTRY_POINT(tensor_state_covariance)
{
	return finish(fcinfo, covariance_matrix);
}

ENTRY_POINT(tensor_state_correlation)
{
	return finish(fcinfo, correlation_matrix);
}
