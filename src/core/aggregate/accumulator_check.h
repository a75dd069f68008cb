/* Checking the state of an element-wise aggregate that comes from outside. */
#pragma once

#include "core/aggregate/accumulator.h"

/*
 * Checks the header of a value of `size` bytes, failing with `status`. Whatever the planes hold,
 * a state that passes is safe to use.
 */
bool accumulator_check(Context *cx, const void *value, size_t size, Status status);
/* This checks the planes too. */
bool accumulator_check_whole(Context *cx, const void *value, size_t size, Status status);
