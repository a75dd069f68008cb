/* Reading, checking and writing the state of nearest_neighbors. */
#include "core/search/neighbor_state.h"

#include "core/formats/base64.h"

static bool
fail_state(Context *cx, Status status, const char *problem)
{
	error_set(cx, status, "invalid state of nearest_neighbors");
	return FAIL_DETAIL(cx, "%s", problem);
}

static bool
check_size(Context *cx, size_t size, Status status)
{
	return (size >= sizeof(NeighborState) && size <= sizeof(NeighborState) + MAX_DATA_BYTES) ||
		   fail_state(cx, status, "It is shorter than a header, or longer than the limit.");
}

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
neighbor_state_check(Context *cx, const NeighborState *state, size_t size, Status status)
{
	TRY(check_size(cx, size, status));
	if (state->version != NEIGHBOR_STATE_VERSION)
		return fail_state(cx, status, "Its format version is unknown.");
	if (!is_possible_question(&state->question) || state->count < 1 ||
		state->count > state->question.k)
		return fail_state(cx, status, "Its header is malformed.");
	return size == neighbor_state_bytes(state) ||
		   fail_state(cx, status, "Its size does not match its header.");
}

/* Gives where the body goes, or NULL. */
static u8 *
allocate_for_body(Context *cx, size_t bytes, Status status, NeighborState **state)
{
	size_t size = NEIGHBOR_STATE_BODY + bytes;

	*state = check_size(cx, size, status) ? context_allocate(cx, size) : NULL;
	return *state == NULL ? NULL : (u8 *) *state + NEIGHBOR_STATE_BODY;
}

bool
neighbor_state_read_binary(Context *cx, const u8 *data, size_t size, NeighborState **state)
{
	u8 *body = allocate_for_body(cx, size, STATUS_BAD_BINARY, state);

	return body != NULL && context_copy(cx, body, data, size) &&
		   neighbor_state_check(cx, *state, NEIGHBOR_STATE_BODY + size, STATUS_BAD_BINARY);
}

bool
neighbor_state_read_text(Context *cx, const char *text, size_t length, NeighborState **state)
{
	size_t size = base64_decoded_size(text, length);
	u8 *body = allocate_for_body(cx, size, STATUS_BAD_TEXT, state);

	TRY(body != NULL);
	if (!base64_decode(cx, body, size, text, length))
		return cx->error.status == STATUS_BAD_TEXT &&
			   fail_state(cx, STATUS_BAD_TEXT, "It is not one unbroken line of base64.");
	return neighbor_state_check(cx, *state, NEIGHBOR_STATE_BODY + size, STATUS_BAD_TEXT);
}

bool
neighbor_state_write_text(Context *cx, const NeighborState *state, char **text)
{
	size_t size = neighbor_state_bytes(state) - NEIGHBOR_STATE_BODY;

	TRY(ALLOCATE(cx, *text, base64_length(size) + 1));
	(*text)[base64_length(size)] = '\0';
	return base64_encode(cx, *text, (const u8 *) state + NEIGHBOR_STATE_BODY, size);
}
