/*
 * The aggregate nearest_neighbors, and its state type.
 *
 * The state is a real type, so that Citus can run the first half of the aggregate on each shard.
 * Its flat form holds only the neighbours found. While an aggregate runs it is an expanded object,
 * which also holds the queries and the rows that wait to be measured.
 */
#include "pg/aggregates/fixed_argument.h"
#include "pg/aggregates/flat_state.h"
#include "pg/gpu.h"
#include "pg/metric.h"
#include "pg/rows.h"
#include "pg/storage/fetch.h"

#include "core/search/neighbor_state.h"
#include "core/search/search.h"

#include "common/hashfn.h"
#include "utils/datum.h"
#include "utils/expandeddatum.h"
#include "utils/memutils.h"

#define PIECE_BYTES ((size_t) 1 << 20)

enum
{
	ARG_STATE,
	ARG_ROW,
	ARG_ID,
	ARG_QUERIES,
	ARG_K,
	ARG_METRIC
};

typedef struct ExpandedSearch
{
	ExpandedObjectHeader header;
	Search search;
	/* The queries in one piece; NULL until this object gets its first row. */
	struct varlena *queries;
	/* Their TOAST pointer or compressed form, if they arrived so. */
	struct varlena *stored;
	/* Whether the plan proves that every row has the same queries. */
	bool has_fixed_queries;
} ExpandedSearch;

static Size
flat_size(ExpandedObjectHeader *header)
{
	const Search *search = &((ExpandedSearch *) header)->search;

	return neighbor_state_size(&search->lists.question,
							   lists_count_after(&search->lists, search->waiting));
}

/* Flushing changes how the state is kept and not what it says, so a read-only one allows it. */
static void
flatten(ExpandedObjectHeader *header, void *result, Size size)
{
	BEGIN_CALL(cx);
	Search *search = &((ExpandedSearch *) header)->search;

	CHECK(search_flush(cx, search) && lists_write(cx, &search->lists, result));
	SET_VARSIZE(result, size);
	context_release(cx, 0);
}

static const ExpandedObjectMethods methods = {flat_size, flatten};

/* NULL if the state is flat. */
static ExpandedSearch *
expanded_arg(FunctionCallInfo fcinfo, int n)
{
	if (!VARATT_IS_EXTERNAL_EXPANDED(PG_GETARG_POINTER(n)))
		return NULL;

	ExpandedObjectHeader *header = DatumGetEOHP(PG_GETARG_DATUM(n));

	return header->eoh_methods == &methods ? (ExpandedSearch *) header : NULL;
}

static const NeighborState *
flat_arg(Context *cx, FunctionCallInfo fcinfo, int n)
{
	return state_arg(cx, fcinfo, n, neighbor_state_check);
}

static const char group_memory_name[] = "nearest_neighbors groups";

static MemoryContext
private_memory(MemoryContext parent)
{
	return AllocSetContextCreate(parent, "nearest_neighbors", ALLOCSET_SMALL_SIZES);
}

/*
 * The executor keeps an expanded state only if its context is a child of the aggregate's. But a
 * hashed aggregate visits every such child for each new group. So the groups share one, which is
 * safe because only a state that is replaced gets deleted, and ours never is. A window may hand its
 * state to an inverse function, which could delete it.
 */
static MemoryContext
state_memory(FunctionCallInfo fcinfo)
{
	MemoryContext parent = NULL;

	if (AggCheckCallContext(fcinfo, &parent) != AGG_CONTEXT_AGGREGATE)
		return private_memory(parent != NULL ? parent : CurrentMemoryContext);
	for (MemoryContext child = parent->firstchild; child != NULL; child = child->nextchild)
		if (child->name == group_memory_name)
			return child;
	return AllocSetContextCreateInternal(parent, group_memory_name, ALLOCSET_START_SMALL_SIZES);
}

static ExpandedSearch *
new_search(MemoryContext memory, const Question *question)
{
	ExpandedSearch *state = MemoryContextAllocZero(memory, sizeof(ExpandedSearch));

	EOH_init_header(&state->header, &methods, memory);
	state->search.lists = (NeighborLists){.pool = memory, .question = *question};
	return state;
}

static ExpandedSearch *
copied_search(Context *cx, FunctionCallInfo fcinfo, MemoryContext memory)
{
	const NeighborState *flat = flat_arg(cx, fcinfo, ARG_STATE);
	ExpandedSearch *state = new_search(memory, &flat->question);

	CHECK(lists_merge(cx, &state->search.lists, flat));
	return state;
}

/* The first argument, or a copy if it is not an aggregate's own. */
static ExpandedSearch *
writable_search(Context *cx, FunctionCallInfo fcinfo)
{
	ExpandedSearch *state = expanded_arg(fcinfo, ARG_STATE);

	if (likely(state != NULL && VARATT_IS_EXTERNAL_EXPANDED_RW(PG_GETARG_POINTER(ARG_STATE)) &&
			   AggCheckCallContext(fcinfo, NULL) != 0))
		return state;
	return copied_search(cx, fcinfo, state_memory(fcinfo));
}

/* Only an aggregate gets an expanded state. Anyone else could keep it past a failed flush. */
static Datum
state_result(Context *cx, FunctionCallInfo fcinfo, ExpandedSearch *state)
{
	Datum expanded = EOHPGetRWDatum(&state->header);

	if (likely(AggCheckCallContext(fcinfo, NULL) != 0))
		return end_call(cx, expanded);

	Datum flat = datumCopy(expanded, false, -1);

	ASSERT(state->header.eoh_context->name != group_memory_name);
	DeleteExpandedObject(expanded);
	return end_call(cx, flat);
}

/* The limits are checked before large queries are fetched. */
static Question
question_arg(Context *cx, FunctionCallInfo fcinfo, Tensor *queries)
{
	Question question;

	*queries = header_arg(cx, fcinfo, ARG_QUERIES);
	CHECK(question_of(cx, queries, PG_GETARG_INT32(ARG_K),
					  metric_arg(cx, fcinfo, ARG_METRIC, METRIC_L2), &question));
	*queries = tensor_arg(cx, fcinfo, ARG_QUERIES);
	question.digest = (u64) queries->dtype;
	for (size_t done = 0; done < tensor_bytes(queries); done += PIECE_BYTES)
	{
		CHECK(context_continue(cx));
		question.digest = hash_bytes_extended(
			(const unsigned char *) queries->data + done,
			(int) LESSER(PIECE_BYTES, tensor_bytes(queries) - done), question.digest);
	}
	return question;
}

static struct varlena *
own_copy(Context *cx, const ExpandedSearch *state, const struct varlena *value)
{
	struct varlena *copy = context_allocate_in(cx, state->header.eoh_context, VARSIZE_ANY(value));

	CHECK(copy != NULL && context_copy(cx, copy, value, VARSIZE_ANY(value)));
	return copy;
}

/* For the first row that an object gets. It has none yet if `state` is NULL. */
static ExpandedSearch *
take_queries(Context *cx, FunctionCallInfo fcinfo, ExpandedSearch *state)
{
	const struct varlena *given = PG_GETARG_RAW_VARLENA_P(ARG_QUERIES);
	Tensor queries;
	Question question = question_arg(cx, fcinfo, &queries);

	if (state == NULL)
		state = new_search(state_memory(fcinfo), &question);
	CHECK(memcmp(&question, &state->search.lists.question, sizeof(Question)) == 0 ||
		  fail_other_question(cx));
	if (VARATT_IS_EXTERNAL_ONDISK(given) || VARATT_IS_COMPRESSED(given) ||
		(VARATT_IS_SHORT(given) && !VARATT_IS_EXTERNAL(given)))
		state->stored = own_copy(cx, state, given);
	state->has_fixed_queries = is_fixed_argument(fcinfo, ARG_QUERIES);
	if (!state->has_fixed_queries)
		elog(DEBUG1, "nearest_neighbors compares its queries on every row");
	state->queries = own_copy(cx, state, (struct varlena *) queries.stored);
	CHECK(tensor_open(cx, state->queries, VARSIZE(state->queries), &queries) &&
		  search_set_queries(cx, &state->search, &queries));
	return state;
}

static bool
is_same_value(Context *cx, const struct varlena *a, const struct varlena *b)
{
	size_t size = VARSIZE_ANY(a);
	bool same = size == VARSIZE_ANY(b);

	for (size_t done = 0; same && done < size; done += PIECE_BYTES)
	{
		CHECK(done == 0 || context_continue(cx));
		same = memcmp((const char *) a + done, (const char *) b + done,
					  LESSER(PIECE_BYTES, size - done)) == 0;
	}
	return same;
}

static bool
has_same_queries(Context *cx, FunctionCallInfo fcinfo, const ExpandedSearch *state)
{
	const struct varlena *given = PG_GETARG_RAW_VARLENA_P(ARG_QUERIES);

	if (state->has_fixed_queries)
		return true;
	if (!VARATT_IS_EXTENDED(given))
		return is_same_value(cx, given, state->queries);
	return (state->stored != NULL && is_same_value(cx, given, state->stored)) ||
		   is_same_value(cx, (struct varlena *) tensor_arg(cx, fcinfo, ARG_QUERIES).stored,
						 state->queries);
}

static inline void
check_same_question(Context *cx, FunctionCallInfo fcinfo, ExpandedSearch *state)
{
	const Question *question = &state->search.lists.question;

	if (likely(PG_GETARG_INT32(ARG_K) == question->k &&
			   metric_arg(cx, fcinfo, ARG_METRIC, METRIC_L2) == question->metric &&
			   has_same_queries(cx, fcinfo, state)))
		return;
	/* Queries that differ because they are damaged get the error for that. */
	(void) header_arg(cx, fcinfo, ARG_QUERIES);
	CHECK(fail_other_question(cx));
}

/*
 * (state, t, id, queries, k) and perhaps a metric. Not STRICT, since the state of no rows is NULL.
 */
ENTRY_POINT(tensor_neighbor_state_add)
{
	for (int n = ARG_ROW; n < PG_NARGS(); n++)
		if (PG_ARGISNULL(n))
			return unchanged_first_argument(fcinfo);

	BEGIN_CALL_ON(cx, host_of_aggregate(fcinfo));
	ExpandedSearch *state = PG_ARGISNULL(ARG_STATE) ? NULL : writable_search(cx, fcinfo);

	if (unlikely(state == NULL || state->queries == NULL))
		state = take_queries(cx, fcinfo, state);
	else
		check_same_question(cx, fcinfo, state);

	Tensor row = tensor_arg(cx, fcinfo, ARG_ROW);

	CHECK(search_add(cx, &state->search, &row, PG_GETARG_INT64(ARG_ID)));
	prefetch_next_arg(fcinfo, ARG_ROW);
	return state_result(cx, fcinfo, state);
}

/* Either state is NULL if its worker saw no rows. */
ENTRY_POINT(tensor_neighbor_state_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	const NeighborState *other = flat_arg(cx, fcinfo, 1);
	ExpandedSearch *state = PG_ARGISNULL(0) ? new_search(state_memory(fcinfo), &other->question)
											: writable_search(cx, fcinfo);

	CHECK(lists_merge(cx, &state->search.lists, other));
	return state_result(cx, fcinfo, state);
}

ENTRY_POINT(tensor_neighbor_state_result)
{
	BEGIN_CALL_ON(cx, host_of_aggregate(fcinfo));
	ExpandedSearch *state = expanded_arg(fcinfo, ARG_STATE);
	bool is_copy = state == NULL;
	Tensor ids;
	Tensor distances;

	if (is_copy)
		state = copied_search(cx, fcinfo, private_memory(CurrentMemoryContext));
	CHECK(search_flush(cx, &state->search) &&
		  lists_result(cx, &state->search.lists, &ids, &distances));
	if (is_copy)
		MemoryContextDelete(state->header.eoh_context);

	Datum values[] = {tensor_datum(cx, &ids), tensor_datum(cx, &distances)};

	return end_call(cx, row_datum(fcinfo, values));
}

STATE_TYPE(tensor_neighbor_state, neighbor_state_check, neighbor_state_check)
