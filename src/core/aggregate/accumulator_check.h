/* The state of an element-wise aggregate from outside, in the forms of state_io.h. */
#pragma once

#include "core/aggregate/accumulator.h"

/*
 * Checks the header of a value of `size` bytes, failing with `status`. Whatever the planes hold,
 * a state that passes is safe to use.
 */
bool accumulator_check(Context *cx, const Accumulator *state, size_t size, Status status);

/* These check the planes too. The Context holds the result. */
bool accumulator_read_binary(Context *cx, const u8 *data, size_t size, Accumulator **state);
bool accumulator_read_text(Context *cx, const char *text, size_t length, Accumulator **state);

/* Gives a terminated string that the Context holds. */
bool accumulator_write_text(Context *cx, const Accumulator *state, char **text);
