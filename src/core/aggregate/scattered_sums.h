/* The state of tensor_scatter_agg: float64 totals, to one of which each row adds a value. */
#pragma once

#include "core/aggregate/row_shape.h"
#include "core/aggregate/state_io.h"

#define SCATTERED_VERSION 1
#define SCATTERED_QUEUE 8

/*
 * Like an Accumulator, it is one flat value without padding. The shape has at least one element,
 * and its lengths past the rank are zero.
 *
 * The total that a row adds to is seldom in the cache. So the row only prefetches it, and its value
 * waits in a queue for a few more rows. The queue is always full, and starts as additions of 0.
 */
typedef struct ScatteredSums
{
	u32 size_word; /* the caller's, as in a tensor */
	u32 version;
	/* The position in the queue of its oldest addition. */
	u32 oldest;
	Shape shape;
	u32 offsets[SCATTERED_QUEUE];
	f64 values[SCATTERED_QUEUE];
	f64 totals[];
} ScatteredSums;

_Static_assert(sizeof(ScatteredSums) == 176, "the stored form must not change");

size_t scattered_size(const ScatteredSums *state);

/* Finds the element at an index that has an entry for each axis. False if one is out of range. */
static inline bool
scattered_locate(const Shape *shape, const i64 *index, u32 *offset, int *axis)
{
	*offset = 0;
	for (*axis = 0; *axis < shape->rank; ++*axis)
	{
		i64 length = shape->lengths[*axis];
		i64 entry = index[*axis] < 0 ? index[*axis] + length : index[*axis];

		TRY(entry >= 0 && entry < length);
		*offset = *offset * (u32) length + (u32) entry;
	}
	return true;
}

static inline void
scattered_add_at(ScatteredSums *state, u32 offset, f64 value)
{
	u32 slot = state->oldest;

	__builtin_prefetch(&state->totals[offset], 1);
	state->totals[state->offsets[slot]] += state->values[slot];
	state->offsets[slot] = offset;
	state->values[slot] = value;
	state->oldest = (slot + 1) % SCATTERED_QUEUE;
}

/* The two above, with their errors. If `*state` is NULL, it becomes one that the Context holds. */
bool scattered_add(Context *cx, ScatteredSums **state, const Shape *shape, const i64 *index,
				   int index_length, f64 value);
bool scattered_combine(Context *cx, ScatteredSums *state, const ScatteredSums *other);
bool scattered_result(Context *cx, const ScatteredSums *state, Tensor *result);

/* A StateCheck. */
bool scattered_check(Context *cx, const void *value, size_t size, Status status);
