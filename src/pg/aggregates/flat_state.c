/* The results of a state type's transition, input and output functions. */
#include "pg/aggregates/flat_state.h"

#include "lib/stringinfo.h"

/* The executor copies a smaller state to the aggregate's memory within a few milliseconds. */
#define LARGE_STATE_BYTES ((size_t) 8 << 20)

Datum
next_state_result(Context *cx, FunctionCallInfo fcinfo, void *state, size_t size)
{
	MemoryContext memory = NULL;

	if (size < LARGE_STATE_BYTES || AggCheckCallContext(fcinfo, &memory) == 0)
		return new_state_result(cx, state, size);
	SET_VARSIZE(state, size);
	return end_call(cx, wrap_state(cx, memory, state));
}

Datum
flat_state_in(FunctionCallInfo fcinfo, StateCheck check)
{
	BEGIN_CALL(cx);
	const char *text = PG_GETARG_CSTRING(0);
	UncheckedState given;

	if (!state_read_text(cx, text, strlen(text), &given) ||
		!check(cx, given.value, given.size, STATUS_BAD_TEXT))
		return report_error(cx, fcinfo);
	return new_state_result(cx, given.value, given.size);
}

Datum
flat_state_out(FunctionCallInfo fcinfo, StateCheck check)
{
	BEGIN_CALL(cx);
	const void *state = state_arg(cx, fcinfo, 0, check);
	char *text = NULL;

	CHECK(state_write_text(cx, state, VARSIZE(state), &text));
	context_keep(cx, text);
	return end_call(cx, CStringGetDatum(text));
}

Datum
flat_state_recv(FunctionCallInfo fcinfo, StateCheck check)
{
	BEGIN_CALL(cx);
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	UncheckedState given;

	CHECK(state_read_binary(cx, (const u8 *) message->data + message->cursor,
							(size_t) (message->len - message->cursor), &given));
	CHECK(check(cx, given.value, given.size, STATUS_BAD_BINARY));
	message->cursor = message->len;
	return new_state_result(cx, given.value, given.size);
}

Datum
flat_state_send(FunctionCallInfo fcinfo, StateCheck check)
{
	BEGIN_CALL(cx);
	const char *state = state_arg(cx, fcinfo, 0, check);

	return varlena_result(cx, "", 0, state + STATE_BODY_OFFSET, VARSIZE(state) - STATE_BODY_OFFSET);
}
