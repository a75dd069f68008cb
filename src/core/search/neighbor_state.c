/* Checking the state of nearest_neighbors. */
#include "core/search/neighbor_state.h"

static bool
is_possible_question(const Question *question)
{
	return question->metric < METRIC_COUNT && question->reserved == 0 && question->length >= 0 &&
		   question->k >= 1 && question->query_count >= 0 &&
		   (question->rank == 2 || (question->rank == 1 && question->query_count == 1)) &&
		   (size_t) question->query_count * (size_t) question->k <=
			   MAX_DATA_BYTES / sizeof(Neighbor);
}

bool
neighbor_state_check(Context *cx, const void *value, size_t size, Status status)
{
	const NeighborState *state = value;

	TRY(check_state_size(cx, size, sizeof(NeighborState), status));
	if (state->version != NEIGHBOR_STATE_VERSION)
		return fail_state(cx, status, "Its format version is unknown.");
	if (!is_possible_question(&state->question) || state->count < 1 ||
		state->count > state->question.k)
		return fail_state(cx, status, "Its header is malformed.");
	return size == neighbor_state_bytes(state) ||
		   fail_state(cx, status, "Its size does not match its header.");
}
