/*
 * An element-wise aggregate of a queue of rows, at a cost for each row that does not depend on the
 * queue's length.
 *
 * Subtracting a row that leaves could not undo a NaN, an infinity or the rounding that a huge value
 * caused. So the queue has two parts. The newer part has one state, to which rows are added. The
 * older part has a state for each of its suffixes, so a row leaves by dropping a state. When the
 * older part runs out, the newer part becomes it. The answer combines one state of each part.
 *
 * A state is several times as large as a row. So a long older part keeps only the state of every
 * √n-th suffix, and works out those in between when their turn comes.
 */
#include "core/aggregate/moving.h"

#include "kernels/cache_line.h"

#define PREFETCHED_BYTES ((size_t) 4096)
/* This many bytes of states stay in the L2 cache, so there is no gain in keeping fewer. */
#define DENSE_SUFFIX_BYTES ((size_t) 256 << 10)

typedef struct FrameRow
{
	struct FrameRow *older;
	struct FrameRow *newer;
	f64 weight;
	Tensor tensor;
	Element data[];
} FrameRow;

/* The state of the last `length` rows of the older part, of which `first` is the oldest. */
typedef struct Suffix
{
	struct Suffix *shorter;
	const FrameRow *first;
	size_t length;
	Element state[];
} Suffix;

static size_t
row_bytes(const Tensor *row)
{
	return sizeof(FrameRow) + tensor_bytes(row);
}

static void
release_oldest(const Host *host, MovingFrame *frame)
{
	FrameRow *row = frame->oldest;

	ASSERT(frame->row_count > 0 && frame->bytes >= row_bytes(&row->tensor));
	frame->oldest = row->newer;
	frame->row_count--;
	frame->bytes -= row_bytes(&row->tensor);
	host->release(row);
}

static void
pop_suffix(const Host *host, MovingFrame *frame)
{
	Suffix *suffix = frame->suffixes;

	frame->suffixes = suffix->shorter;
	host->release(suffix);
}

/* Keeps a copy of `state`, unless that is NULL or the one that is there. */
static bool
set_newer(Context *cx, MovingFrame *frame, const Accumulator *state)
{
	Accumulator *copy = NULL;

	if (state == frame->newer)
		return true;
	TRY(state == NULL ||
		(copy = context_allocate_in(cx, frame->pool, accumulator_size(state))) != NULL);
	if (frame->newer != NULL)
		cx->host->release(frame->newer);
	frame->newer = copy;
	return state == NULL || context_copy(cx, copy, state, accumulator_size(state));
}

static bool
copy_state(Context *cx, const void *state, Accumulator **copy)
{
	size_t size = accumulator_size(state);

	*copy = context_allocate(cx, size);
	return *copy != NULL && context_copy(cx, *copy, state, size);
}

static bool
push_suffix(Context *cx, MovingFrame *frame, const FrameRow *first, size_t length,
			const Accumulator *state)
{
	size_t size = accumulator_size(state);
	Suffix *suffix = context_allocate_in(cx, frame->pool, sizeof(Suffix) + size);

	TRY(suffix != NULL);
	*suffix = (Suffix){frame->suffixes, first, length};
	frame->suffixes = suffix;
	return context_copy(cx, suffix->state, state, size);
}

/* The rows of a long frame have left the cache, and the processor cannot guess their order. */
static void
prefetch_row(const FrameRow *row, size_t bytes)
{
	for (size_t at = 0; at < LESSER(bytes, PREFETCHED_BYTES); at += CACHE_LINE)
		__builtin_prefetch((const char *) row + at);
}

/*
 * Goes on from the longest suffix to the oldest row, and keeps the state of every `spacing`-th.
 * With no suffix yet, it starts at the newest row.
 */
static bool
extend_suffixes(Context *cx, MovingFrame *frame, size_t spacing)
{
	const Suffix *longest = frame->suffixes;
	const FrameRow *row = longest != NULL ? longest->first->older : frame->newest;
	size_t length = longest != NULL ? longest->length : 0;
	Accumulator *state = NULL;
	int mark = cx->held_count;

	TRY(longest == NULL || copy_state(cx, longest->state, &state));
	for (size_t wait = 0; length++ < frame->older_count; row = row->older)
	{
		TRY(context_continue(cx));
		if (length < frame->older_count)
			prefetch_row(row->older, row_bytes(&row->tensor));
		TRY(accumulator_add(cx, &state, frame->kind, &row->tensor, row->weight));
		if (wait-- > 0)
			continue;
		TRY(push_suffix(cx, frame, row, length, state));
		wait = spacing - 1;
	}
	context_release(cx, mark);
	return true;
}

static bool
make_all_rows_older(Context *cx, MovingFrame *frame)
{
	size_t count = frame->row_count;
	bool is_dense = count * accumulator_size(frame->newer) <= DENSE_SUFFIX_BYTES;

	ASSERT(frame->older_count == 0 && frame->suffixes == NULL);
	frame->older_count = count;
	return set_newer(cx, frame, NULL) &&
		   extend_suffixes(cx, frame, is_dense ? 1 : (size_t) sqrt((f64) count));
}

bool
moving_remove_oldest(Context *cx, MovingFrame *frame)
{
	ASSERT(frame->row_count > 0 && !frame->is_too_large);
	TRY(frame->older_count > 0 || make_all_rows_older(cx, frame));
	if (frame->suffixes->length == frame->older_count)
		pop_suffix(cx->host, frame);
	frame->older_count--;
	release_oldest(cx->host, frame);
	return true;
}

bool
moving_state(Context *cx, MovingFrame *frame, const Accumulator **state)
{
	Accumulator *whole = NULL;

	*state = frame->newer;
	if (frame->older_count == 0)
		return true;
	TRY(frame->suffixes->length == frame->older_count || extend_suffixes(cx, frame, 1));
	ASSERT(frame->suffixes->length == frame->older_count);
	*state = (const Accumulator *) frame->suffixes->state;
	if (frame->newer == NULL)
		return true;
	TRY(copy_state(cx, *state, &whole) && accumulator_combine(cx, &whole, frame->newer));
	*state = whole;
	return true;
}

static void
release_rows(const Host *host, MovingFrame *frame)
{
	while (frame->oldest != NULL)
		release_oldest(host, frame);
	while (frame->suffixes != NULL)
		pop_suffix(host, frame);
	frame->older_count = 0;
}

/* From here on the frame is one state, which can only grow. */
static bool
stop_keeping_rows(Context *cx, MovingFrame *frame)
{
	const Accumulator *whole = NULL;

	TRY(moving_state(cx, frame, &whole) && set_newer(cx, frame, whole));
	release_rows(cx->host, frame);
	frame->is_too_large = true;
	return true;
}

static bool
keep_row(Context *cx, MovingFrame *frame, const Tensor *row, f64 weight)
{
	FrameRow *kept = context_allocate_in(cx, frame->pool, row_bytes(row));

	TRY(kept != NULL);
	*kept = (FrameRow){frame->newest, NULL, weight, *row};
	kept->tensor.data = kept->data;
	kept->tensor.stored = NULL;
	*(frame->oldest != NULL ? &frame->newest->newer : &frame->oldest) = kept;
	frame->newest = kept;
	frame->row_count++;
	frame->bytes += row_bytes(row);
	return context_copy(cx, kept->data, row->data, tensor_bytes(row));
}

bool
moving_add(Context *cx, MovingFrame *frame, TotalsKind kind, const Tensor *row, f64 weight)
{
	frame->kind = kind;
	if (!frame->is_too_large && frame->bytes + row_bytes(row) > frame->memory_limit)
		TRY(stop_keeping_rows(cx, frame));

	Accumulator *state = frame->newer;

	TRY(accumulator_add(cx, &state, kind, row, weight) && set_newer(cx, frame, state));
	return frame->is_too_large || keep_row(cx, frame, row, weight);
}

void
moving_release(const Host *host, MovingFrame *frame)
{
	release_rows(host, frame);
	if (frame->newer != NULL)
		host->release(frame->newer);
	frame->newer = NULL;
}
