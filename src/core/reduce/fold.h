/*
 * A Reducer folds a stream along some of its axes. It works on one group of outputs at a time, so
 * its memory has a fixed size.
 *
 *	for (reducer_start(...); reducer_next_group(&reducer);)
 *		TRY(fold_group(&reducer, &(FoldPass){FOLD_SUM}, totals));
 *
 * The order in which an output's elements are folded depends only on the shape. So fusion
 * changes no bit of a result.
 */
#pragma once

#include "core/executor/stream.h"
#include "kernels/folds.h"

/* The most outputs in a group. */
#define MAX_GROUP_OUTPUTS STREAM_BLOCK

/* What is folded in place of each element x. */
typedef enum Term
{
	TERM_PLAIN,
	TERM_ABS,
	TERM_CENTRED,	   /* x - given */
	TERM_EXP,		   /* exp(x - given) */
	TERM_EXP_BUT_ONES, /* the same, but 0 in place of 1 */
	TERM_POWER		   /* (|x| / given) ^ power */
} Term;

typedef struct FoldPass
{
	Fold fold;
	Term term;
	/* Leave NaN out. Only for streams of floats. */
	bool skip_nan;
	/* Read elements in dtype_summed(), not float64. Only for streams of integers or booleans. */
	bool exact;
	/* One value for each output of the group. */
	const void *given;
	f64 power;
} FoldPass;

typedef struct Reducer
{
	Context *cx;
	const Stream *stream;
	size_t outputs;
	/* How many elements go into each output. */
	size_t length;
	/* The current group is the `count` outputs from `first` on. */
	size_t first;
	size_t count;

	/* Whether the last axis is folded, so that an output's elements lie side by side. */
	bool across;
	/* Neighbouring axes of one kind are merged, so [outer, length, inner] has one folded axis. */
	Walk kept;
	Walk folded;

	/* The block that was read last. A short stream is one block, so it is computed only once. */
	size_t cached_start;
	size_t cached_count;
	DType cached_dtype;
	const void *cached;
	Element computed[STREAM_BLOCK];
	Element converted[STREAM_BLOCK];
} Reducer;

/* The part of reducer_start() that sets the counts and the walks. */
void reducer_split_axes(Reducer *reducer, AxisSet axes);

static inline void
reducer_start(Reducer *reducer, Context *cx, const Stream *stream, AxisSet axes)
{
	reducer->cx = cx;
	reducer->stream = stream;
	reducer->first = reducer->count = reducer->cached_count = 0;
	if (axes != EVERY_AXIS || stream->tensor.count <= 1)
	{
		reducer_split_axes(reducer, axes);
		return;
	}
	reducer->outputs = 1;
	reducer->length = stream->tensor.count;
	reducer->across = true;
	reducer->kept.rank = reducer->kept.lengths[0] = reducer->kept.strides[0] = 1;
	reducer->folded.rank = reducer->folded.strides[0] = 1;
	reducer->folded.lengths[0] = (i32) reducer->length;
}

/* Moves to the next group; false if there is none. */
static inline bool
reducer_next_group(Reducer *reducer)
{
	size_t run = (size_t) reducer->kept.lengths[reducer->kept.rank - 1];

	reducer->first += reducer->count;
	reducer->count = reducer->outputs - reducer->first;
	/* A group ends at the end of a row of outputs, so that one read can cover many whole rows. */
	if (reducer->count > MAX_GROUP_OUTPUTS)
		reducer->count =
			run < MAX_GROUP_OUTPUTS ? MAX_GROUP_OUTPUTS / run * run : MAX_GROUP_OUTPUTS;
	return reducer->count > 0;
}

/* One pass over the group's elements. `totals` has room for the group, at 8 bytes each. */
bool fold_group(Reducer *reducer, const FoldPass *pass, void *totals);

/* `output` counts from the start of the group. `x` is float64, or of dtype_summed() if no float. */
typedef void (*ElementVisitor)(void *argument, size_t output, Element x);

/* Calls `visit` on each output's elements in order. It is for rare cases that no kernel serves. */
bool reducer_visit(Reducer *reducer, bool skip_nan, ElementVisitor visit, void *argument);
