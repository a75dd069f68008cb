/* An element-wise aggregate of a queue of rows: the frame of a window, whose start moves. */
#pragma once

#include "core/aggregate/accumulator.h"

/* Starts as zeros but for `pool`, which is where the rest is allocated, and `memory_limit`. */
typedef struct MovingFrame
{
	void *pool;
	/* A frame whose rows take more bytes than this stops keeping them. */
	size_t memory_limit;
	size_t bytes;
	bool is_too_large;
	TotalsKind kind;

	/* The rows, of which the first `older_count` are the older part. */
	struct FrameRow *oldest;
	struct FrameRow *newest;
	size_t row_count;
	size_t older_count;
	/* States that each run from some row to the end of the older part, the longest first. */
	struct Suffix *suffixes;
	/* The state of the newer part; NULL if that has no rows. */
	Accumulator *newer;
} MovingFrame;

/* After a failure of any of these, the frame is only fit to be released. */
bool moving_add(Context *cx, MovingFrame *frame, TotalsKind kind, const Tensor *row, f64 weight);
/* For a frame that has a row, and is not too large. */
bool moving_remove_oldest(Context *cx, MovingFrame *frame);
/* The state of all its rows, or NULL if there are none. It lasts until the frame next changes. */
bool moving_state(Context *cx, MovingFrame *frame, const Accumulator **state);

/* For a caller whose pool does not free everything at once. */
void moving_release(const Host *host, MovingFrame *frame);
