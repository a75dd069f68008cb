/*
 * Folding a stream along some of its axes, a batch of outputs at a time, in memory of a fixed size.
 *
 *	for (folder_start(...); folder_next(&folder);)
 *		TRY(fold_batch(&folder, &(FoldPass){FOLD_SUM}, totals));
 *
 * The order in which a total takes in its elements depends on the shape alone, so fusing changes
 * no bit of a result.
 */
#pragma once

#include "core/executor/stream.h"
#include "kernels/folds.h"

/* The most outputs in a batch. */
#define FOLD_BATCH STREAM_BLOCK

/* What is folded in place of each element x. */
typedef enum Term
{
	TERM_PLAIN,
	TERM_ABS,
	TERM_CENTRED, /* x - given */
	TERM_EXP,	  /* exp(x - given) */
	TERM_POWER	  /* (|x| / given) ^ power */
} Term;

typedef struct FoldPass
{
	Fold fold;
	Term term;
	/* For float streams only, as `exact` is for the others. */
	bool skip_nan;
	/* The totals are of dtype_summed(), not float64. */
	bool exact;
	/* One value for each output of the batch. */
	const void *given;
	f64 power;
} FoldPass;

typedef struct Folder
{
	Context *cx;
	const Stream *stream;
	size_t outputs;
	/* How many elements go into each output. */
	size_t length;
	/* The present batch. */
	size_t first;
	size_t count;

	/* Whether the last axis is folded, so that an output's elements lie side by side. */
	bool across;
	/* Merged. A stream that is [outer, length, inner] has a `folded` walk of rank 1. */
	Walk kept;
	Walk folded;

	/* The last read, which serves every pass over a short stream. */
	size_t held_start;
	size_t held_count;
	DType held_dtype;
	const void *held;
	Element computed[STREAM_BLOCK];
	Element converted[STREAM_BLOCK];
} Folder;

void folder_start(Folder *folder, Context *cx, const Stream *stream, AxisSet axes);
/* Moves to the next batch; false if there is none. */
bool folder_next(Folder *folder);

/* One pass over the batch's elements. `totals` has room for the batch, at 8 bytes each. */
bool fold_batch(Folder *folder, const FoldPass *pass, void *totals);
