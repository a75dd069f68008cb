/* Fuzzes the state of nearest_neighbors, as binary or as text, and what can be done with one. */
#include "fuzz/fuzz.h"

#include "core/search/neighbor_state.h"
#include "core/search/search.h"

static bool
is_in_order(const Tensor *ids, const Tensor *distances, size_t count)
{
	const i64 *id = ids->data;
	const f64 *distance = distances->data;

	for (size_t i = 1; i < ids->count; i++)
		TRY(i % count == 0 || distance[i - 1] < distance[i] ||
			(isnan(distance[i]) && !isnan(distance[i - 1])) ||
			((distance[i - 1] == distance[i] || isnan(distance[i])) && id[i - 1] <= id[i]));
	return true;
}

static bool
merge_twice(Context *cx, NeighborLists *lists, const NeighborState *state)
{
	Tensor ids;
	Tensor distances;

	for (size_t merged = 1; merged <= 2; merged++)
	{
		MUST(lists_merge(cx, lists, state));
		INSIST(lists->count == LESSER(merged * (size_t) state->count, (size_t) state->question.k));
		TRY(lists_result(cx, lists, &ids, &distances));
		INSIST(is_in_order(&ids, &distances, lists->count));
	}
	return true;
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	UncheckedState given;
	UncheckedState twin;
	char *text = NULL;

	TRY((state_read_binary(cx, data, size, &given) &&
		 neighbor_state_check(cx, given.value, given.size, STATUS_BAD_BINARY)) ||
		(state_read_text(cx, (const char *) data, size, &given) &&
		 neighbor_state_check(cx, given.value, given.size, STATUS_BAD_TEXT)));
	MUST(state_write_text(cx, given.value, given.size, &text));
	MUST(state_read_text(cx, text, strlen(text), &twin));
	INSIST(twin.size == given.size);
	INSIST(memcmp((u8 *) twin.value + STATE_BODY_OFFSET, (u8 *) given.value + STATE_BODY_OFFSET,
				  given.size - STATE_BODY_OFFSET) == 0);

	const NeighborState *state = given.value;
	Search search = {.lists.question = state->question};
	bool worked = merge_twice(cx, &search.lists, state);

	search_release(cx->host, &search);
	return worked;
}

static bool
add_state(Context *cx, Search *search, const Tensor *queries)
{
	i32 length = queries->shape.lengths[queries->shape.rank - 1];
	Tensor row = {queries->dtype, {1, {length}}, (size_t) length, queries->data, NULL};
	char *text = NULL;

	TRY(question_of(cx, queries, 3, METRIC_COSINE, &search->lists.question) &&
		search_set_queries(cx, search, queries));
	TRY(search_add(cx, search, &row, 7) && search_add(cx, search, &row, -1) &&
		search_flush(cx, search));

	size_t size = neighbor_state_size(&search->lists.question, search->lists.count);
	NeighborState *state = context_allocate(cx, size);

	TRY(state != NULL && lists_write(cx, &search->lists, state) &&
		state_write_text(cx, state, size, &text));
	add_seed((u8 *) state + STATE_BODY_OFFSET, size - STATE_BODY_OFFSET);
	add_seed(text, strlen(text));
	return true;
}

static bool
add_states(Context *cx, const Tensor *queries)
{
	Search search = {0};
	bool worked = queries->count == 0 || queries->shape.rank < 1 || queries->shape.rank > 2 ||
				  add_state(cx, &search, queries);

	search_release(cx->host, &search);
	return worked;
}

bool
fuzz_seeds(Context *cx)
{
	return for_sample_tensors(cx, add_states);
}
