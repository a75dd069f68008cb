/* The aggregates covariance and correlation, and their state type. */
#include "pg/aggregates/flat_state.h"

#include "core/aggregate/covariance.h"

#include "lib/stringinfo.h"

static Covariance *
checked(Context *cx, Covariance *state)
{
	CHECK(covariance_check(cx, state, VARSIZE(state), STATUS_DAMAGED));
	return state;
}

/* The first argument, or a copy if it is not ours to change. */
static inline Covariance *
writable_state(Context *cx, FunctionCallInfo fcinfo)
{
	return owns_state(fcinfo) ? (Covariance *) PG_GETARG_POINTER(0)
							  : checked(cx, copied_arg(cx, fcinfo, 0));
}

static Covariance *
compact_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	Covariance *compact = NULL;

	CHECK(covariance_compact(cx, checked(cx, flat_arg(cx, fcinfo, n)), &compact));
	return compact;
}

static Datum
state_result(Context *cx, FunctionCallInfo fcinfo, Covariance *state)
{
	return is_first_argument(fcinfo, state) ? end_call(cx, PointerGetDatum(state))
											: new_state_result(cx, state, covariance_size(state));
}

ENTRY_POINT(tensor_covariance_state_in)
{
	BEGIN_CALL(cx);
	const char *text = PG_GETARG_CSTRING(0);
	UncheckedState given;

	if (!state_read_text(cx, text, strlen(text), &given) ||
		!covariance_check(cx, given.value, given.size, STATUS_BAD_TEXT))
		return report_error(cx, fcinfo);
	return new_state_result(cx, given.value, given.size);
}

ENTRY_POINT(tensor_covariance_state_out)
{
	BEGIN_CALL(cx);
	const Covariance *state = checked(cx, flat_arg(cx, fcinfo, 0));
	char *text = NULL;

	CHECK(state_write_text(cx, state, covariance_size(state), &text));
	context_keep(cx, text);
	return end_call(cx, CStringGetDatum(text));
}

ENTRY_POINT(tensor_covariance_state_recv)
{
	BEGIN_CALL(cx);
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	UncheckedState given;

	CHECK(state_read_binary(cx, (const u8 *) message->data + message->cursor,
							(size_t) (message->len - message->cursor), &given));
	CHECK(covariance_check(cx, given.value, given.size, STATUS_BAD_BINARY));
	message->cursor = message->len;
	return new_state_result(cx, given.value, given.size);
}

ENTRY_POINT(tensor_covariance_state_send)
{
	BEGIN_CALL(cx);
	const Covariance *state = checked(cx, flat_arg(cx, fcinfo, 0));

	return varlena_result(cx, "", 0, (const char *) state + STATE_BODY_OFFSET,
						  covariance_size(state) - STATE_BODY_OFFSET);
}

/* Not STRICT, since the state of no rows is NULL. */
ENTRY_POINT(tensor_covariance_state_add)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	Covariance *state = PG_ARGISNULL(0) ? NULL : writable_state(cx, fcinfo);
	Tensor row = scanned_tensor_arg(cx, fcinfo, 1);

	CHECK(covariance_add(cx, &state, &row));
	return state_result(cx, fcinfo, state);
}

/* Either state is NULL if its worker saw no rows. */
ENTRY_POINT(tensor_covariance_state_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);

	if (PG_ARGISNULL(0))
		return state_result(cx, fcinfo, compact_arg(cx, fcinfo, 1));

	Covariance *state = writable_state(cx, fcinfo);

	CHECK(covariance_combine(cx, state, checked(cx, flat_arg(cx, fcinfo, 1))));
	return state_result(cx, fcinfo, state);
}

/* A state that is to be stored has no use for its block. */
ENTRY_POINT(tensor_covariance_state_compact)
{
	BEGIN_CALL(cx);

	return state_result(cx, fcinfo, compact_arg(cx, fcinfo, 0));
}

/* Flushing changes how the state is kept and not what it says, so a window can go on after it. */
static Datum
finish(FunctionCallInfo fcinfo, __typeof__(covariance_matrix) *matrix)
{
	BEGIN_CALL(cx);
	Covariance *state = writable_state(cx, fcinfo);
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
