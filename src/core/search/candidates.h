/*
 * The bounds of the rows that a search has not yet looked at, and which of them are least.
 *
 * Rows are in groups of one size. Each group knows its least bound, so that most are skipped whole.
 */
#pragma once

#include "core/base/context.h"

/* Keeps the smallest `capacity` of the numbers that it is offered. */
typedef struct Smallest
{
	size_t capacity;
	size_t count;
	/* The largest of them once it is full, and until then infinity. */
	f32 limit;
	f32 *heap;
} Smallest;

/* The Context holds its memory. */
bool smallest_start(Context *cx, size_t capacity, Smallest *smallest);
void smallest_insert(Smallest *smallest, f32 value);

static inline void
smallest_offer(Smallest *smallest, f32 value)
{
	if (value < smallest->limit)
		smallest_insert(smallest, value);
}

typedef struct CandidateGroup
{
	/* Its first `slots` bounds are set. A row that has been taken has NaN, as an empty slot has. */
	u32 slots;
	/* The least of those, and of those that came from a coarse code; infinity if there is none. */
	f32 least;
	f32 least_coarse;
} CandidateGroup;

typedef struct Candidates
{
	size_t group_count;
	size_t group_rows;
	/* The rows that are not taken. */
	size_t count;
	CandidateGroup *groups;
	f32 *bounds;
} Candidates;

/* It has no rows yet. It is one block in `pool`, which the caller releases. */
bool candidates_create(Context *cx, void *pool, size_t group_count, size_t group_rows,
					   Candidates **made);

static inline f32 *
group_bounds(const Candidates *candidates, size_t group)
{
	return candidates->bounds + group * candidates->group_rows;
}

/* Gives a group its first bounds, of which `rows` are not NaN. */
void candidates_add_group(Candidates *candidates, size_t group, CandidateGroup own,
						  const f32 *bounds, size_t rows);
/* Replaces the bounds of the group's rows that are not taken by higher ones from fine codes. */
void candidates_refine_group(Candidates *candidates, size_t group, const f32 *bounds, size_t slots);
/* Takes the group's rows with bounds of at most `limit`, lists their slots, and counts them. */
size_t candidates_take(Candidates *candidates, size_t group, f32 limit, u32 *slots);

/* The `rank`th least bound, counting from 1, or infinity if there are not so many. */
bool candidates_select(Context *cx, const Candidates *candidates, size_t rank, f32 *limit);
bool candidates_count_within(Context *cx, const Candidates *candidates, f32 limit, size_t *count);
f32 candidates_least(const Candidates *candidates);
