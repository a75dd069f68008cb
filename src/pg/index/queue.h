/*
 * The rows that a search has measured and not yet returned, nearest first. The first column of each
 * is its distance.
 *
 * Rows can be put in and taken out in turns while they fit in memory. After queue_start_sort() they
 * may spill to disk, and all must be put in before queue_finish_sort() lets any out.
 */
#pragma once

#include "postgres.h"

#include "executor/tuptable.h"
#include "lib/pairingheap.h"
#include "utils/tuplesort.h"

typedef struct RowQueue
{
	MemoryContext memory;
	/* Holds the row that was taken out last. */
	TupleTableSlot *slot;
	pairingheap heap;
	size_t count;
	size_t bytes;
	Tuplesortstate *sort;
} RowQueue;

/* The slot is for minimal tuples. The queue lives in the current memory context. */
void queue_start(RowQueue *queue, TupleTableSlot *slot);
void queue_end(RowQueue *queue);

/* This starts the sort by itself if memory runs short. */
void queue_put(RowQueue *queue, TupleTableSlot *row);
void queue_start_sort(RowQueue *queue);
void queue_finish_sort(RowQueue *queue);

/* Without a sort: about how many more rows fit in memory. */
size_t queue_room(const RowQueue *queue);
/* Without a sort: the least distance, or NaN if there is no row. */
float8 queue_least(RowQueue *queue);
/* Moves the nearest row into the queue's slot, or returns false. */
bool queue_take(RowQueue *queue);
