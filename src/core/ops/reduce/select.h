/* Putting several ranks of an array of keys in place at once. */
#pragma once

#include "core/base/context.h"

/*
 * Moves the keys so that each of `ranks`, and the rank after each, holds the key that it would if
 * they were sorted. The ranks must not fall.
 */
bool select_ranks(Context *cx, u64 *keys, size_t count, const u32 *ranks, size_t rank_count);
