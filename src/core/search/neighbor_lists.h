/* The nearest rows so far for each of several queries, and the flat form in which they travel. */
#pragma once

#include "core/base/tensor.h"
#include "kernels/distances.h"

#define NEIGHBOR_STATE_VERSION 1

typedef struct Neighbor
{
	f64 distance;
	i64 id;
} Neighbor;

/* What was asked. Lists can be merged only if they agree in all of it. */
typedef struct Question
{
	u8 metric;
	/* Of the queries: 1 for a vector, 2 for a matrix. */
	u8 rank;
	u16 reserved;
	i32 query_count;
	i32 length;
	i32 k;
	/* A hash of the queries, which the caller makes. */
	u64 digest;
} Question;

/*
 * Each query has a heap of `count` neighbours, with the farthest on top. Heaps are `capacity`
 * apart.
 */
typedef struct NeighborLists
{
	void *pool;
	Question question;
	size_t count;
	size_t capacity;
	Neighbor *heaps;
} NeighborLists;

/* The flat form; see docs/formats.md. Each query's neighbours are in any order. */
typedef struct NeighborState
{
	u32 size_word; /* the caller's, as in a tensor */
	u32 version;
	Question question;
	i64 count;
	Neighbor neighbors[];
} NeighborState;

_Static_assert(sizeof(NeighborState) == 40, "the stored form must not change");

/* Checks the arguments of nearest_neighbors() against the limits. Reads no data. */
bool question_of(Context *cx, const Tensor *queries, i32 k, Metric metric, Question *question);
bool fail_other_question(Context *cx);

static inline Neighbor *
lists_heap(const NeighborLists *lists, size_t query)
{
	return lists->heaps + query * lists->capacity;
}

/* How many neighbours each query has once `added` more have been offered. */
static inline size_t
lists_count_after(const NeighborLists *lists, size_t added)
{
	return LESSER(lists->count + added, (size_t) lists->question.k);
}

/*
 * To add rows: reserve room, offer each query the rows in turn, with `offered` counting from 0, and
 * set `count` to lists_count_after(). A row that is known to be too far need not be offered.
 */
bool lists_reserve(Context *cx, NeighborLists *lists, size_t added);
void lists_insert(const NeighborLists *lists, size_t query, size_t offered, Neighbor neighbor);

static inline void
lists_offer(const NeighborLists *lists, size_t query, size_t offered, Neighbor neighbor)
{
	if (lists->count + offered < (size_t) lists->question.k ||
		!(neighbor.distance > lists_heap(lists, query)->distance))
		lists_insert(lists, query, offered, neighbor);
}

/* The state must have passed neighbor_state_check(). */
bool lists_merge(Context *cx, NeighborLists *lists, const NeighborState *state);
bool lists_write(Context *cx, const NeighborLists *lists, NeighborState *state);
/* Nearest first, ties by the smaller id, NaN last. */
bool lists_result(Context *cx, const NeighborLists *lists, Tensor *ids, Tensor *distances);

static inline size_t
neighbor_state_size(const Question *question, size_t count)
{
	return sizeof(NeighborState) + (size_t) question->query_count * count * sizeof(Neighbor);
}
