/*
 * What the states that can leave the server share. Each is one flat value that starts with a size
 * word. Its binary form is the rest, which is its body, and its text form is that in base64.
 */
#pragma once

#include "core/base/shape.h"

#define STATE_BODY_OFFSET sizeof(u32)
/* So that the text form stays under PostgreSQL's gigabyte. */
#define MAX_STATE_BYTES ((size_t) 750 << 20)

/* A value that has yet to be checked. Its size counts the size word, which is not set. */
typedef struct UncheckedState
{
	void *value;
	size_t size;
} UncheckedState;

/* Checks a value of `size` bytes, failing with `status`. A state that passes is safe to use. */
typedef bool (*StateCheck)(Context *cx, const void *value, size_t size, Status status);

/* Sets the error for a state that is not valid, and is false. */
bool fail_state(Context *cx, Status status, const char *problem);
bool check_state_size(Context *cx, size_t size, size_t header_size, Status status);
/* Whether it is within the limits for that dtype, with zeros past its rank. */
bool is_valid_state_shape(Context *cx, const Shape *shape, DType dtype);

/* The Context holds the results of these three. The text is terminated. */
bool state_read_binary(Context *cx, const u8 *data, size_t size, UncheckedState *state);
bool state_read_text(Context *cx, const char *text, size_t length, UncheckedState *state);
bool state_write_text(Context *cx, const void *state, size_t size, char **text);

/* A block of zeros that the Context holds, or NULL. */
void *state_allocate(Context *cx, size_t size);
