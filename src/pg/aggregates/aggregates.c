/* The element-wise aggregates, and their state type. */
#include "pg/aggregates/flat_state.h"

#include "core/aggregate/accumulator_io.h"
#include "core/aggregate/statistic.h"

#include "lib/stringinfo.h"

static Accumulator *
checked(Context *cx, Accumulator *state)
{
	CHECK(accumulator_check(cx, state, VARSIZE(state), STATUS_DAMAGED));
	return state;
}

static Accumulator *
state_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	return checked(cx, flat_arg(cx, fcinfo, n));
}

/* The first argument, or a copy if it is not ours to change. */
static inline Accumulator *
writable_state(Context *cx, FunctionCallInfo fcinfo)
{
	return owns_state(fcinfo) ? (Accumulator *) PG_GETARG_POINTER(0)
							  : checked(cx, copied_arg(cx, fcinfo, 0));
}

static Datum
state_result(Context *cx, FunctionCallInfo fcinfo, Accumulator *state)
{
	return is_first_argument(fcinfo, state) ? end_call(cx, PointerGetDatum(state))
											: new_state_result(cx, state, accumulator_size(state));
}

ENTRY_POINT(tensor_state_in)
{
	BEGIN_CALL(cx);
	const char *text = PG_GETARG_CSTRING(0);
	Accumulator *state = NULL;

	if (!accumulator_read_text(cx, text, strlen(text), &state))
		return report_error(cx, fcinfo);
	return new_state_result(cx, state, accumulator_size(state));
}

ENTRY_POINT(tensor_state_out)
{
	BEGIN_CALL(cx);
	char *text = NULL;

	CHECK(accumulator_write_text(cx, state_arg(cx, fcinfo, 0), &text));
	context_keep(cx, text);
	return end_call(cx, CStringGetDatum(text));
}

ENTRY_POINT(tensor_state_recv)
{
	BEGIN_CALL(cx);
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	Accumulator *state = NULL;

	CHECK(accumulator_read_binary(cx, (const u8 *) message->data + message->cursor,
								  (size_t) (message->len - message->cursor), &state));
	message->cursor = message->len;
	return new_state_result(cx, state, accumulator_size(state));
}

ENTRY_POINT(tensor_state_send)
{
	BEGIN_CALL(cx);
	const Accumulator *state = state_arg(cx, fcinfo, 0);

	return varlena_result(cx, "", 0, (const char *) state + STATE_BODY_OFFSET,
						  accumulator_size(state) - STATE_BODY_OFFSET);
}

/* (state, t) or (state, t, weight). Not STRICT, since the state of no rows is NULL. */
static Datum
add_row(FunctionCallInfo fcinfo, TotalsKind kind)
{
	bool weighted = kind == TOTALS_weighted;

	if (PG_ARGISNULL(1) || (weighted && PG_ARGISNULL(2)))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	Accumulator *state = PG_ARGISNULL(0) ? NULL : writable_state(cx, fcinfo);
	Tensor row = scanned_tensor_arg(cx, fcinfo, 1);

	CHECK(accumulator_add(cx, &state, kind, &row, weighted ? PG_GETARG_FLOAT8(2) : 0));
	return state_result(cx, fcinfo, state);
}

#define TRANSITION(kind, planes)               \
	ENTRY_POINT(tensor_state_add_##kind)       \
	{                                          \
		return add_row(fcinfo, TOTALS_##kind); \
	}
TOTALS_TABLE(TRANSITION)

/* Either state is NULL if its worker saw no rows. */
ENTRY_POINT(tensor_state_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);

	if (PG_ARGISNULL(0))
		return state_result(cx, fcinfo, checked(cx, copied_arg(cx, fcinfo, 1)));

	Accumulator *state = writable_state(cx, fcinfo);

	CHECK(accumulator_combine(cx, &state, state_arg(cx, fcinfo, 1)));
	return state_result(cx, fcinfo, state);
}

static Datum
finish(FunctionCallInfo fcinfo, Statistic statistic)
{
	BEGIN_CALL(cx);
	Tensor result;
	bool defined = false;

	CHECK(statistic_of(cx, state_arg(cx, fcinfo, 0), statistic, &result, &defined));
	fcinfo->isnull = !defined;
	return defined ? tensor_result(cx, &result) : end_call(cx, 0);
}

#define FINAL(name, ...)                         \
	ENTRY_POINT(tensor_state_##name)             \
	{                                            \
		return finish(fcinfo, STATISTIC_##name); \
	}
STATISTIC_TABLE(FINAL)
