/*
 * For the aggregates whose state is one flat value of a real type.
 *
 * Such a state can travel, and fn_extra holds only a hint, so Citus can run the first half of the
 * aggregate on each shard. That also lets anyone call its functions with any state. So they write
 * to their argument only when an aggregate calls them, and then it is the aggregate's own.
 */
#pragma once

#include "pg/aggregates/wrapped_state.h"
#include "pg/arguments.h"
#include "pg/storage/fetch.h"

#include "core/aggregate/state_io.h"

/* The Context holds any copy that had to be made. */
static inline void *
state_arg(Context *cx, FunctionCallInfo fcinfo, int n, StateCheck check)
{
	Datum given = unwrapped_state(PG_GETARG_DATUM(n));
	struct varlena *value = flat_value(cx, given, CurrentMemoryContext);

	if (PointerGetDatum(value) != given)
		context_hold(cx, value);
	CHECK(check(cx, value, VARSIZE(value), STATUS_DAMAGED));
	return value;
}

static inline void *
copied_state_arg(Context *cx, FunctionCallInfo fcinfo, int n, StateCheck check)
{
	void *state = state_arg(cx, fcinfo, n, check);

	if (PointerGetDatum(state) != unwrapped_state(PG_GETARG_DATUM(n)))
		return state;

	void *copy = context_allocate(cx, VARSIZE(state));

	CHECK(copy != NULL && context_copy(cx, copy, state, VARSIZE(state)));
	return copy;
}

/* The first argument, which is not NULL, if it may be changed where it lies. Else NULL. */
static inline void *
owned_state(FunctionCallInfo fcinfo)
{
	Pointer state = DatumGetPointer(unwrapped_state(PG_GETARG_DATUM(0)));

	return likely(AggCheckCallContext(fcinfo, NULL) != 0 && !VARATT_IS_EXTENDED(state)) ? state
																						: NULL;
}

/* The first argument, or a copy if it is not ours to change. */
static inline void *
writable_state(Context *cx, FunctionCallInfo fcinfo, StateCheck check)
{
	void *state = owned_state(fcinfo);

	return state != NULL ? state : copied_state_arg(cx, fcinfo, 0, check);
}

static inline Datum
new_state_result(Context *cx, void *state, size_t size)
{
	SET_VARSIZE(state, size);
	context_keep(cx, state);
	return end_call(cx, PointerGetDatum(state));
}

/* For a transition or combine function's state that is not the one it was given. */
Datum next_state_result(Context *cx, FunctionCallInfo fcinfo, void *state, size_t size);

#define STATE_RESULT(cx, fcinfo, state, size_of)                                \
	(likely(!(fcinfo)->args[0].isnull &&                                        \
			PointerGetDatum(state) == unwrapped_state((fcinfo)->args[0].value)) \
		 ? end_call(cx, (fcinfo)->args[0].value)                                \
		 : next_state_result(cx, fcinfo, state, size_of(state)))

Datum flat_state_in(FunctionCallInfo fcinfo, StateCheck check);
Datum flat_state_out(FunctionCallInfo fcinfo, StateCheck check);
Datum flat_state_recv(FunctionCallInfo fcinfo, StateCheck check);
Datum flat_state_send(FunctionCallInfo fcinfo, StateCheck check);

#define STATE_FUNCTION(type, name, check)        \
	ENTRY_POINT(type##_##name)                   \
	{                                            \
		return flat_state_##name(fcinfo, check); \
	}

/* The input and output functions. A value that comes in may get a more thorough check. */
#define STATE_TYPE(type, check_input, check_stored) \
	STATE_FUNCTION(type, in, check_input)           \
	STATE_FUNCTION(type, recv, check_input)         \
	STATE_FUNCTION(type, out, check_stored)         \
	STATE_FUNCTION(type, send, check_stored)
