/* Checking the state of nearest_neighbors. */
#pragma once

#include "core/aggregate/state_io.h"
#include "core/search/neighbor_lists.h"

/* A StateCheck. Any ids and distances are safe, so only the header is read. */
bool neighbor_state_check(Context *cx, const void *value, size_t size, Status status);

static inline size_t
neighbor_state_bytes(const NeighborState *state)
{
	return neighbor_state_size(&state->question, (size_t) state->count);
}
