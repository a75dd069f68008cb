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

#include "core/stream.h"
#include "kernels/folds.h"

/* The most outputs in a batch. */
#define FOLD_BATCH STREAM_BLOCK

/* Bit i stands for axis i. */
typedef u32 AxisSet;
#define EVERY_AXIS (~(AxisSet) 0)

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

/* The dtype of a sum or a product. */
static inline DType
dtype_summed(DType dtype)
{
	DTypeClass class = dtype_class(dtype);

	return class == CLASS_FLOATING	 ? dtype_computed_in(dtype)
		   : class == CLASS_UNSIGNED ? DT_u64
									 : DT_i64;
}

/* Refuses an axis that is out of range or repeated. */
bool axis_set_of(Context *cx, int rank, const Shape *axes, AxisSet *set);

void folder_start(Folder *folder, Context *cx, const Stream *stream, AxisSet axes);
/* Moves to the next batch; false if there is none. */
bool folder_next(Folder *folder);

/* One pass over the batch's elements. `totals` has room for the batch, at 8 bytes each. */
bool fold_batch(Folder *folder, const FoldPass *pass, void *totals);
