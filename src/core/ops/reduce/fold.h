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

	/* The stream as one block. `data` is NULL unless it is short, of floats, and in memory. */
	FoldBlock whole;
	const FoldKernel (*kernels)[DTYPE_COUNT];

	/* The block that was read last. A short stream is one block, so it is computed only once. */
	size_t cached_start;
	size_t cached_count;
	DType cached_dtype;
	const void *cached;
	Element computed[STREAM_BLOCK];
	Element converted[STREAM_BLOCK];
} Reducer;

/* The part of starting that follows from the stream, the counts and the walks. */
static inline void
reducer_finish_start(Reducer *reducer)
{
	const FoldKernels *folds = reducer->cx->host->kernels->folds;
	const Stream *stream = reducer->stream;
	const Tensor *tensor = stream->tensor;
	bool is_whole = stream->runner == NULL && tensor->count > 0 && tensor->count <= STREAM_BLOCK &&
					(tensor->dtype == DT_f32 || tensor->dtype == DT_f64) &&
					reducer->kept.rank == 1 && reducer->folded.rank == 1;
	size_t columns = reducer->across ? reducer->length : reducer->outputs;

	reducer->first = reducer->count = reducer->cached_count = 0;
	reducer->whole = (FoldBlock){.data = is_whole ? tensor->data : NULL,
								 .rows = reducer->across ? reducer->outputs : reducer->length,
								 .columns = columns,
								 .stride = columns};
	reducer->kernels = reducer->across ? folds->across : folds->down;
}

void reducer_start(Reducer *reducer, Context *cx, const Stream *stream, AxisSet axes);

/* As reducer_start(), for `rows` outputs that each fold `length` adjacent elements. */
static inline void
reducer_start_lines(Reducer *reducer, Context *cx, const Stream *stream, size_t rows, size_t length)
{
	reducer->outputs = rows;
	reducer->length = length;
	reducer->across = true;
	reducer->kept.rank = reducer->folded.rank = reducer->folded.strides[0] = 1;
	reducer->kept.lengths[0] = (i32) rows;
	reducer->kept.strides[0] = reducer->folded.lengths[0] = (i32) length;
	reducer->cx = cx;
	reducer->stream = stream;
	reducer_finish_start(reducer);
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

static inline bool
has_terms(const FoldPass *pass)
{
	return pass->term != TERM_PLAIN || pass->skip_nan;
}

/* The total of no elements. */
static inline Element
neutral_total(Fold fold, DType dtype)
{
	bool is_min = fold == FOLD_MIN;

	if (fold == FOLD_FIND)
		return (Element){.as_f64 = INFINITY};
	if (dtype == DT_f32 || dtype == DT_f64)
		return (Element){.as_f64 = is_min			  ? INFINITY
								   : fold == FOLD_MAX ? -INFINITY
													  : (f64) (fold == FOLD_PRODUCT)};
	if (!is_min && fold != FOLD_MAX)
		return (Element){.as_u64 = fold == FOLD_PRODUCT};
	if (dtype == DT_i64)
		return (Element){.as_i64 = is_min ? INT64_MAX : INT64_MIN};
	return (Element){.as_u64 = is_min ? UINT64_MAX : 0};
}

/* The part of fold_group() that reads the stream block by block. */
bool fold_stream(Reducer *reducer, const FoldPass *pass, void *totals);

/*
 * One pass over the group's elements. `totals` has room for the group, at 8 bytes each.
 * A row's tensor is usually one block, and a scan of those is 5% slower through fold_stream().
 */
static inline __attribute__((always_inline)) bool
fold_group(Reducer *reducer, const FoldPass *pass, void *totals)
{
	const Tensor *tensor = reducer->stream->tensor;

	if (reducer->whole.data == NULL || has_terms(pass))
		return fold_stream(reducer, pass, totals);
	for (size_t i = 0; i < reducer->count; i++)
		((Element *) totals)[i] = neutral_total(pass->fold, DT_f64);
	reducer->whole.given = pass->given;
	reducer->kernels[pass->fold][tensor->dtype](totals, &reducer->whole);
	return true;
}

/* `output` counts from the start of the group. `x` is float64, or of dtype_summed() if no float. */
typedef void (*ElementVisitor)(void *argument, size_t output, Element x);

/* Calls `visit` on each output's elements in order. It is for rare cases that no kernel serves. */
bool reducer_visit(Reducer *reducer, bool skip_nan, ElementVisitor visit, void *argument);
