/* Reading a tensor_flat index for one query: its rows' bounds, and their pointers. */
#pragma once

#include "pg/index/pages.h"

#include "core/search/bounds.h"
#include "core/search/candidates.h"

#include "port/atomics.h"

typedef struct IndexReader
{
	Relation index;
	Snapshot snapshot;
	Layout layout;
	uint32 run_count;
	CodeQuery *query;
	Candidates *candidates;
	/* A ring of buffers if the index would not stay in shared buffers anyway; else NULL. */
	BufferAccessStrategy strategy;

	/* The run that the query is prepared for, and its centering's generation or 0. */
	uint32 run;
	uint32 generation;
	f32 *centering;

	/* For each half, low and then high: a page that is pinned so that it can be prefetched. */
	Buffer ahead[2];
	/* The high halves of the run that is being read in order, or NULL. */
	struct ReadStream *stream;
	BlockNumber stream_next;
	BlockNumber stream_end;
} IndexReader;

/* It lives in the current memory context, and holds no buffer between calls. */
IndexReader *reader_create(Relation index, Snapshot snapshot, const FlatMeta *meta, Metric metric,
						   const Tensor *query);

/*
 * Bounds the rows of each run that it gets from `next_run`, which parallel workers share. A row
 * gets its fine bound too if it might be among the `nearest` least.
 */
void reader_bound_runs(IndexReader *reader, pg_atomic_uint32 *next_run, size_t nearest);

/* Gives fine bounds to the groups that have a coarse one of at most `limit`. False if none has. */
bool reader_refine(IndexReader *reader, f32 limit);

/* Takes the rows whose bounds are at most `limit`, and returns how many pointers it has listed. */
size_t reader_take(IndexReader *reader, f32 limit, ItemPointerData *pointers);
