/*
 * An exact search of a tensor_flat index, which gives the table's rows nearest first.
 *
 * It first bounds every row. Then it takes rows in rounds, least bound first, and filters and
 * measures each round in the table's order. A measured row is returned once its distance is below
 * every bound that is left. When rounds no longer pay, the last one takes all the rest and sorts.
 */
#pragma once

#include "pg/index/queue.h"
#include "pg/index/reader.h"
#include "pg/index/rows.h"

/* What the processes of a parallel search share. Each searches the runs that it has claimed. */
typedef struct SharedSearch
{
	pg_atomic_uint32 next_run;
	pg_atomic_flag claims_nulls;
} SharedSearch;

typedef enum SearchPhase
{
	SEARCH_ROUNDS,
	SEARCH_SORTED,
	SEARCH_NULLS,
	SEARCH_DONE
} SearchPhase;

typedef struct FlatSearch
{
	/* The caller sets these. The last two are guesses, and affect only speed. */
	TableRows *rows;
	SharedSearch *shared;
	Metric metric;
	double wanted_rows;
	double selectivity;

	SearchPhase phase;
	NullableDatum query;
	bool has_nulls;
	IndexReader *reader;
	RowQueue queue;
	/* The least bound of the rows that are not taken. */
	f32 frontier;
	double fetched;
	double passed;
	double returned;
} FlatSearch;

void shared_search_start(SharedSearch *shared);

/*
 * The search lives in the current memory context. `slot` is for measured rows, as minimal tuples.
 */
void search_start(FlatSearch *search, NullableDatum query, TupleTableSlot *slot);
/* The next measured row, or NULL. */
TupleTableSlot *search_next(FlatSearch *search);
void search_end(FlatSearch *search);

/* How many rows a search may expect to fetch, for this many that pass its quals. */
double search_fetches(double wanted_rows, double selectivity);
/* Whether fetching so many rows one by one takes longer than finishing with all of `table_rows`. */
bool search_should_finish(double fetches, double selectivity, double table_rows);
