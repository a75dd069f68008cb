/* Reading, checking and writing the state of nearest_neighbors. Its text is base64 of its binary.
 */
#pragma once

#include "core/search/neighbor_lists.h"

/* `size` includes the size word. Any ids and distances are safe, so only the header is read. */
bool neighbor_state_check(Context *cx, const NeighborState *state, size_t size, Status status);

/* These leave the size word to the caller. */
bool neighbor_state_read_binary(Context *cx, const u8 *data, size_t size, NeighborState **state);
bool neighbor_state_read_text(Context *cx, const char *text, size_t length, NeighborState **state);

bool neighbor_state_write_text(Context *cx, const NeighborState *state, char **text);

static inline size_t
neighbor_state_bytes(const NeighborState *state)
{
	return neighbor_state_size(&state->question, (size_t) state->count);
}
