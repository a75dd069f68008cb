/* The binary and text forms of an aggregate's state. */
#include "core/aggregate/state_io.h"

#include "core/formats/base64.h"

bool
fail_state(Context *cx, Status status, const char *problem)
{
	error_set(cx, status, "invalid tensor aggregate state");
	return FAIL_DETAIL(cx, "%s", problem);
}

bool
check_state_size(Context *cx, size_t size, size_t header_size, Status status)
{
	return (size >= header_size && size <= MAX_STATE_BYTES) ||
		   fail_state(cx, status, "It is shorter than a header, or longer than the limit.");
}

bool
is_valid_state_shape(Context *cx, const Shape *shape, DType dtype)
{
	TRY(shape->rank >= 0 && shape->rank <= MAX_RANK);
	for (int axis = shape->rank; axis < MAX_RANK; axis++)
		TRY(shape->lengths[axis] == 0);
	return shape_check(cx, shape, dtype);
}

/* Gives where the body goes, or NULL. */
static u8 *
allocate_for_body(Context *cx, size_t bytes, Status status, UncheckedState *state)
{
	state->size = STATE_BODY_OFFSET + bytes;
	state->value =
		check_state_size(cx, state->size, 0, status) ? context_allocate(cx, state->size) : NULL;
	return state->value == NULL ? NULL : (u8 *) state->value + STATE_BODY_OFFSET;
}

bool
state_read_binary(Context *cx, const u8 *data, size_t size, UncheckedState *state)
{
	u8 *body = allocate_for_body(cx, size, STATUS_BAD_BINARY, state);

	return body != NULL && context_copy(cx, body, data, size);
}

bool
state_read_text(Context *cx, const char *text, size_t length, UncheckedState *state)
{
	size_t size = base64_decoded_size(text, length);
	u8 *body = allocate_for_body(cx, size, STATUS_BAD_TEXT, state);

	TRY(body != NULL);
	return base64_decode(cx, body, size, text, length) ||
		   (cx->error.status == STATUS_BAD_TEXT &&
			fail_state(cx, STATUS_BAD_TEXT, "It is not one unbroken line of base64."));
}

bool
state_write_text(Context *cx, const void *state, size_t size, char **text)
{
	size_t bytes = size - STATE_BODY_OFFSET;

	ASSERT(bytes < size && size <= MAX_STATE_BYTES);
	TRY(ALLOCATE(cx, *text, base64_length(bytes) + 1));
	(*text)[base64_length(bytes)] = '\0';
	return base64_encode(cx, *text, (const u8 *) state + STATE_BODY_OFFSET, bytes);
}

void *
state_allocate(Context *cx, size_t size)
{
	void *block = context_allocate(cx, size);

	return block != NULL && context_clear(cx, block, size) ? block : NULL;
}
