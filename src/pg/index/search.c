/* An exact search of a tensor_flat index, which gives the table's rows nearest first. */
#include "pg/index/search.h"

#include "pg/storage/fetch.h"

#include "catalog/index.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"

#define FEWEST_ROUND_ROWS 16
/* In microseconds, to fetch and filter a row and to measure it: alone, and in the table's order. */
#define LONE_FETCH_TIME 1.5
#define LONE_MEASURE_TIME 3.0
#define ORDERED_FETCH_TIME 0.1
#define ORDERED_MEASURE_TIME 1.2
/* If fewer rows pass, the quals rule a row out sooner than its fine code does. */
#define LEAST_SELECTIVITY_TO_REFINE (1.0 / 16)

#define ST_SORT sort_pointers
#define ST_ELEMENT_TYPE ItemPointerData
#define ST_COMPARE(a, b) \
	((itemptr_encode(a) > itemptr_encode(b)) - (itemptr_encode(a) < itemptr_encode(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

void
shared_search_start(SharedSearch *shared)
{
	pg_atomic_init_u32(&shared->next_run, 0);
	pg_atomic_init_flag(&shared->claims_nulls);
}

/* A bound lies below its distance, so some rows are fetched that turn out too far. */
double
search_fetches(double wanted_rows, double selectivity)
{
	return Max(2 * wanted_rows / selectivity, FEWEST_ROUND_ROWS);
}

/* Rounds may take half as long as finishing would, which bounds what a wrong guess can cost. */
bool
search_should_finish(double fetches, double selectivity, double table_rows)
{
	return 2 * fetches * (LONE_FETCH_TIME + selectivity * LONE_MEASURE_TIME) >
		   table_rows * (ORDERED_FETCH_TIME + selectivity * ORDERED_MEASURE_TIME);
}

static void
bound_rows(FlatSearch *search, const FlatMeta *meta)
{
	BEGIN_CALL(cx);
	Tensor query = tensor_of_datum(cx, search->query.value);
	IndexReader *reader = reader_create(search->rows->index, search->rows->node->state->es_snapshot,
										meta, search->metric, &query);
	double slots = (double) (reader->candidates->group_count * reader->candidates->group_rows);
	double fetches = search_fetches(search->wanted_rows, search->selectivity);

	/* Fine bounds are of no use to a search that will measure every row. */
	if (search_should_finish(fetches, search->selectivity, slots))
		fetches = 0;
	reader_bound_runs(reader, &search->shared->next_run, (size_t) fetches + FEWEST_ROUND_ROWS);
	search->reader = reader;
	search->frontier = -INFINITY;
}

void
search_start(FlatSearch *search, NullableDatum query, TupleTableSlot *slot)
{
	Relation index = search->rows->index;
	Snapshot snapshot = search->rows->node->state->es_snapshot;

	/* vacuum.c says why. */
	if (!IsMVCCSnapshot(snapshot))
		elog(ERROR, "a tensor_flat index can be searched only with an MVCC snapshot");
	PredicateLockRelation(index, snapshot);
	pgstat_count_index_scan(index);
	queue_start(&search->queue, slot);
	search->fetched = search->passed = search->returned = 0;
	search->query = query;
	search->phase = SEARCH_ROUNDS;
	search->reader = NULL;
	/* With a NULL query every distance is NULL, and so the table's own order will do. */
	search->has_nulls = true;
	if (query.isnull)
		return;

	BEGIN_CALL(cx);
	FlatMeta meta = meta_read(index);

	search->query.value = PointerGetDatum(flat_value(cx, query.value, CurrentMemoryContext));
	rows_set_query(search->rows, search->query.value);
	search->has_nulls = meta.has_nulls != 0;
	bound_rows(search, &meta);
}

void
search_end(FlatSearch *search)
{
	queue_end(&search->queue);
	rows_stop(search->rows);
}

/* `count` is how many bounds are at most `limit`. */
static void
measure_within(FlatSearch *search, f32 limit, size_t count)
{
	ItemPointerData *pointers =
		MemoryContextAllocHuge(search->queue.memory, sizeof(ItemPointerData) * count);

	count = reader_take(search->reader, limit, pointers);
	sort_pointers(pointers, count);
	pgstat_count_index_tuples(search->rows->index, (int64) count);
	for (size_t i = 0; i < count; i++)
	{
		TupleTableSlot *row = rows_measure(search->rows, &pointers[i]);

		if (row == NULL)
			continue;
		queue_put(&search->queue, row);
		search->passed++;
	}
	search->fetched += (double) count;
	pfree(pointers);
}

/* The planner's guess counts as one row that passed. */
static double
observed_selectivity(const FlatSearch *search)
{
	return (search->passed + 1) / (search->fetched + 1 / search->selectivity);
}

/* Sets a limit that about `rank` bounds are within, and says how many are. */
static size_t
choose_limit(FlatSearch *search, size_t rank, f32 *limit)
{
	BEGIN_CALL(cx);
	const Candidates *candidates = search->reader->candidates;
	bool refines = observed_selectivity(search) >= LEAST_SELECTIVITY_TO_REFINE;
	size_t count = 0;

	/* Refining moves rows past the limit. If too few are left, it has to reach further. */
	for (size_t reach = rank;; reach *= 4)
	{
		CHECK(candidates_select(cx, candidates, Min(reach, candidates->count), limit));
		if (refines && *limit < INFINITY)
			reader_refine(search->reader, *limit);
		CHECK(candidates_count_within(cx, candidates, *limit, &count));
		if (count >= rank || count == candidates->count)
			break;
	}
	if (count > rank)
		CHECK(candidates_select(cx, candidates, rank, limit) &&
			  candidates_count_within(cx, candidates, *limit, &count));
	return count;
}

/*
 * If the quals drop most rows, fetching is most of the work, and a scan does that sooner than
 * pointers do. It cannot skip the rows that were measured, so it serves only until one is returned.
 */
static void
measure_the_rest(FlatSearch *search)
{
	RowQueue *queue = &search->queue;
	TupleTableSlot *row = NULL;

	if (search->returned > 0 || queue->sort != NULL || !search->rows->can_scan_instead ||
		observed_selectivity(search) >= 0.5)
	{
		queue_start_sort(queue);
		measure_within(search, INFINITY, search->reader->candidates->count);
		return;
	}
	while (queue_take(queue))
		continue;
	queue_start_sort(queue);
	while ((row = rows_measure_next(search->rows)) != NULL)
		queue_put(queue, row);
}

/* Rounds grow with the rows fetched so far, so there are few of them however wrong the guesses. */
static void
run_round(FlatSearch *search)
{
	const Candidates *candidates = search->reader->candidates;
	double selectivity = observed_selectivity(search);
	double lacking = Max(search->wanted_rows - search->returned, 1);
	double left = (double) candidates->count;
	double count = Max(search_fetches(lacking, selectivity), search->fetched / 2);
	/* A round that overflows the queue is the last, so a large one goes in parts. */
	double fitting = Max((double) queue_room(&search->queue) / selectivity,
						 search->fetched / 8 + FEWEST_ROUND_ROWS);
	f32 limit = INFINITY;

	if (!search_should_finish(search->fetched + count, selectivity, left))
		count = (double) choose_limit(search, (size_t) Min(count, fitting), &limit);
	if (!search_should_finish(search->fetched + count, selectivity, left))
	{
		measure_within(search, limit, (size_t) count);
		search->frontier = candidates_least(candidates);
		if (search->queue.sort == NULL)
			return;
	}
	measure_the_rest(search);
	queue_finish_sort(&search->queue);
	search->phase = SEARCH_SORTED;
}

TupleTableSlot *
search_next(FlatSearch *search)
{
	RowQueue *queue = &search->queue;

	while (search->reader != NULL && search->phase == SEARCH_ROUNDS &&
		   !(distance_key(search->metric, queue_least(queue)) < search->frontier))
		run_round(search);
	if (search->phase < SEARCH_NULLS)
	{
		search->returned++;
		if (queue_take(queue))
			return queue->slot;
		search->phase = search->has_nulls && pg_atomic_test_set_flag(&search->shared->claims_nulls)
							? SEARCH_NULLS
							: SEARCH_DONE;
	}

	TupleTableSlot *row =
		search->phase == SEARCH_NULLS ? rows_next_null(search->rows, search->query.isnull) : NULL;

	if (row == NULL)
		search->phase = SEARCH_DONE;
	return row;
}
