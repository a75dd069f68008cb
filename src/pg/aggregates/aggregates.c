/*
 * The element-wise aggregates, and their state type.
 *
 * The state is a real type and fn_extra holds only a hint, so that Citus can run the first half of
 * an aggregate on each shard. That also lets anyone call these functions with any state: they write
 * to their argument only when an aggregate calls them, and then it is the aggregate's own.
 */
#include "pg/arguments.h"
#include "pg/storage/fetch.h"

#include "core/aggregate/accumulator_io.h"
#include "core/aggregate/statistic.h"

#include "lib/stringinfo.h"

static Accumulator *
state_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	struct varlena *value = flat_value(cx, PG_GETARG_DATUM(n), CurrentMemoryContext);

	if (PointerGetDatum(value) != PG_GETARG_DATUM(n))
		context_hold(cx, value);
	CHECK(accumulator_check(cx, (Accumulator *) value, VARSIZE(value), STATUS_DAMAGED));
	return (Accumulator *) value;
}

static Accumulator *
copied_state_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	Accumulator *state = state_arg(cx, fcinfo, n);

	if (PointerGetDatum(state) != PG_GETARG_DATUM(n))
		return state;

	Accumulator *copy = context_allocate(cx, VARSIZE(state));

	CHECK(copy != NULL && context_copy(cx, copy, state, VARSIZE(state)));
	return copy;
}

/* The first argument, or a copy if it is not ours to change. */
static inline Accumulator *
writable_state(Context *cx, FunctionCallInfo fcinfo)
{
	Pointer given = PG_GETARG_POINTER(0);

	if (likely(AggCheckCallContext(fcinfo, NULL) != 0 && !VARATT_IS_EXTENDED(given)))
		return (Accumulator *) given;
	return copied_state_arg(cx, fcinfo, 0);
}

static Datum
new_state_result(Context *cx, Accumulator *state)
{
	SET_VARSIZE(state, accumulator_size(state));
	context_keep(cx, state);
	return end_call(cx, PointerGetDatum(state));
}

/* The executor moves a state to the aggregate's memory if it is not the one that it passed in. */
static Datum
state_result(Context *cx, FunctionCallInfo fcinfo, Accumulator *state)
{
	if (likely(!PG_ARGISNULL(0) && PointerGetDatum(state) == PG_GETARG_DATUM(0)))
		return end_call(cx, PointerGetDatum(state));
	return new_state_result(cx, state);
}

ENTRY_POINT(tensor_state_in)
{
	BEGIN_CALL(cx);
	const char *text = PG_GETARG_CSTRING(0);
	Accumulator *state = NULL;

	if (!accumulator_read_text(cx, text, strlen(text), &state))
		return report_error(cx, fcinfo);
	return new_state_result(cx, state);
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
	return new_state_result(cx, state);
}

ENTRY_POINT(tensor_state_send)
{
	BEGIN_CALL(cx);
	const Accumulator *state = state_arg(cx, fcinfo, 0);

	return varlena_result(cx, "", 0, (const char *) state + ACCUMULATOR_BODY_OFFSET,
						  accumulator_size(state) - ACCUMULATOR_BODY_OFFSET);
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
		return new_state_result(cx, copied_state_arg(cx, fcinfo, 1));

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
