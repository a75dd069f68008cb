/*
 * For the aggregates whose state is one flat value of a real type.
 *
 * Such a state can travel, and fn_extra holds only a hint, so Citus can run the first half of the
 * aggregate on each shard. That also lets anyone call its functions with any state. So they write
 * to their argument only when an aggregate calls them, and then it is the aggregate's own.
 */
#pragma once

#include "pg/arguments.h"
#include "pg/storage/fetch.h"

/* The argument in one aligned piece, not yet checked. The Context holds any copy. */
static inline void *
flat_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	struct varlena *value = flat_value(cx, PG_GETARG_DATUM(n), CurrentMemoryContext);

	if (PointerGetDatum(value) != PG_GETARG_DATUM(n))
		context_hold(cx, value);
	return value;
}

/* The same, but always a copy. */
static inline void *
copied_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	void *value = flat_arg(cx, fcinfo, n);

	if (PointerGetDatum(value) != PG_GETARG_DATUM(n))
		return value;

	void *copy = context_allocate(cx, VARSIZE(value));

	CHECK(copy != NULL && context_copy(cx, copy, value, VARSIZE(value)));
	return copy;
}

/* Whether the first argument, which is not NULL, may be changed where it lies. */
static inline bool
owns_state(FunctionCallInfo fcinfo)
{
	return likely(AggCheckCallContext(fcinfo, NULL) != 0 &&
				  !VARATT_IS_EXTENDED(PG_GETARG_POINTER(0)));
}

static inline Datum
new_state_result(Context *cx, void *state, size_t size)
{
	SET_VARSIZE(state, size);
	context_keep(cx, state);
	return end_call(cx, PointerGetDatum(state));
}

/* The executor moves a state to the aggregate's memory if it is not the one that it passed in. */
static inline bool
is_first_argument(FunctionCallInfo fcinfo, const void *state)
{
	return likely(!PG_ARGISNULL(0) && PointerGetDatum(state) == PG_GETARG_DATUM(0));
}
