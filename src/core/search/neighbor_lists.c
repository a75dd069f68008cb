/* The nearest rows so far for each of several queries. */
#include "core/search/neighbor_lists.h"

bool
question_of(Context *cx, const Tensor *queries, i32 k, Metric metric, Question *question)
{
	const Shape *shape = &queries->shape;

	if (k < 1)
		return FAIL(cx, STATUS_PARAMETER, "k must be at least 1, not %d", k);
	if (shape->rank != 1 && shape->rank != 2)
		return FAIL(cx, STATUS_DATA, "the queries must be a vector or a matrix, not shape %s",
					shape_text(shape).text);
	*question = (Question){.metric = (u8) metric,
						   .rank = (u8) shape->rank,
						   .query_count = shape->rank == 2 ? shape->lengths[0] : 1,
						   .length = shape->lengths[shape->rank - 1],
						   .k = k};
	if ((size_t) question->query_count * (size_t) k > MAX_DATA_BYTES / sizeof(Neighbor))
	{
		error_set(cx, STATUS_LIMIT, "too many neighbors: %d for each of %d queries", k,
				  question->query_count);
		error_detail(cx, "The limit is %zu in all.", MAX_DATA_BYTES / sizeof(Neighbor));
		return FAIL_HINT(cx, "Lower k, or search for part of the queries at a time.");
	}
	if (metric != METRIC_HAMMING && queries->count > MAX_DATA_BYTES / sizeof(f32))
	{
		error_set(cx, STATUS_LIMIT, "queries of shape %s are too large", shape_text(shape).text);
		error_detail(cx, "As float32 they may take %zu MiB.", MAX_DATA_BYTES >> 20);
		return FAIL_HINT(cx, "Search for part of the queries at a time.");
	}
	return true;
}

bool
fail_other_question(Context *cx)
{
	error_set(cx, STATUS_PARAMETER,
			  "queries, k and metric must be the same for every row of nearest_neighbors");
	return FAIL_HINT(cx, "Stack the queries into one matrix with tensor_agg(), or GROUP BY them.");
}

static inline bool
is_farther(Neighbor a, Neighbor b)
{
	if (a.distance > b.distance || a.distance < b.distance)
		return a.distance > b.distance;
	return !isnan(a.distance) == !isnan(b.distance) ? a.id > b.id : isnan(a.distance);
}

/* Puts a neighbour in place of the farthest. */
static void
replace_top(Neighbor *heap, size_t count, Neighbor neighbor)
{
	size_t at = 0;

	for (size_t child = 1; child < count; child = 2 * at + 1)
	{
		child += child + 1 < count && is_farther(heap[child + 1], heap[child]);
		if (!is_farther(heap[child], neighbor))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = neighbor;
}

void
lists_insert(const NeighborLists *lists, size_t query, size_t offered, Neighbor neighbor)
{
	Neighbor *heap = lists_heap(lists, query);
	size_t k = (size_t) lists->question.k;
	size_t at = lists->count + offered;

	ASSERT(query < (size_t) lists->question.query_count && LESSER(at, k - 1) < lists->capacity);
	if (at >= k)
	{
		if (is_farther(heap[0], neighbor))
			replace_top(heap, k, neighbor);
		return;
	}
	for (; at > 0 && is_farther(neighbor, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = neighbor;
}

/* Copies each heap to `out`, where they are `stride` apart. */
static bool
copy_heaps(Context *cx, const NeighborLists *lists, Neighbor *out, size_t stride)
{
	for (size_t query = 0; lists->count > 0 && query < (size_t) lists->question.query_count;
		 query++)
		TRY(context_continue(cx) && context_copy(cx, out + query * stride, lists_heap(lists, query),
												 lists->count * sizeof(Neighbor)));
	return true;
}

bool
lists_reserve(Context *cx, NeighborLists *lists, size_t added)
{
	size_t needed = lists_count_after(lists, added);

	if (needed <= lists->capacity)
		return true;

	size_t capacity = LESSER(GREATER(needed, 2 * lists->capacity), (size_t) lists->question.k);
	Neighbor *heaps = context_allocate_in(
		cx, lists->pool, (size_t) lists->question.query_count * capacity * sizeof(Neighbor));

	TRY(heaps != NULL);
	if (!copy_heaps(cx, lists, heaps, capacity))
	{
		cx->host->release(heaps);
		return false;
	}
	if (lists->heaps != NULL)
		cx->host->release(lists->heaps);
	lists->heaps = heaps;
	lists->capacity = capacity;
	return true;
}

bool
lists_merge(Context *cx, NeighborLists *lists, const NeighborState *state)
{
	size_t added = (size_t) state->count;
	size_t done = 0;

	if (memcmp(&lists->question, &state->question, sizeof(Question)) != 0)
		return fail_other_question(cx);
	TRY(lists_reserve(cx, lists, added));
	for (size_t query = 0; query < (size_t) lists->question.query_count; query++)
		for (size_t i = 0; i < added; i++, done++)
		{
			TRY(context_continue_at(cx, done));
			lists_offer(lists, query, i, state->neighbors[done]);
		}
	lists->count = lists_count_after(lists, added);
	return true;
}

bool
lists_write(Context *cx, const NeighborLists *lists, NeighborState *state)
{
	state->version = NEIGHBOR_STATE_VERSION;
	state->question = lists->question;
	state->count = (i64) lists->count;
	return copy_heaps(cx, lists, state->neighbors, lists->count);
}

bool
lists_result(Context *cx, const NeighborLists *lists, Tensor *ids, Tensor *distances)
{
	const Question *question = &lists->question;
	size_t count = lists->count;
	Shape shape = question->rank == 2 ? (Shape){2, {question->query_count, (i32) count}}
									  : (Shape){1, {(i32) count}};
	Neighbor *heap = NULL;

	TRY(tensor_new(cx, DT_i64, &shape, ids) && tensor_new(cx, DT_f64, &shape, distances));
	TRY(ALLOCATE(cx, heap, LESSER(count, ids->count)));
	for (size_t query = 0; query < (size_t) question->query_count; query++)
	{
		TRY(context_copy(cx, heap, lists_heap(lists, query), count * sizeof(Neighbor)));
		for (size_t left = count; left-- > 0;)
		{
			size_t at = query * count + left;

			TRY(context_continue_at(cx, at));
			((i64 *) ids->data)[at] = heap[0].id;
			((f64 *) distances->data)[at] = heap[0].distance;
			replace_top(heap, left, heap[left]);
		}
	}
	context_drop(cx, heap);
	return true;
}
