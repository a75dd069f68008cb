/* Folding a stream along some of its axes. */
#include "core/ops/reduce/fold.h"

#include "core/base/walk.h"
#include "core/offload/offload.h"

/* The most elements in a block that is read where it lies, and so is not limited by a buffer. */
#define BLOCK_IN_PLACE ((size_t) 16 * STREAM_BLOCK)

static size_t
last_length(const Walk *walk)
{
	return (size_t) walk->lengths[walk->rank - 1];
}

void
reducer_start(Reducer *reducer, Context *cx, const Stream *stream, AxisSet axes)
{
	const Shape *shape = &stream->tensor->shape;
	size_t rest = stream->tensor->count;
	const Walk *previous = NULL;

	reducer->outputs = reducer->length = 1;
	reducer->kept.rank = reducer->folded.rank = 0;
	for (int axis = 0; axis < shape->rank; axis++)
	{
		bool is_folded = (axes >> axis & 1) != 0;
		Walk *walk = is_folded ? &reducer->folded : &reducer->kept;
		i32 length = shape->lengths[axis];

		if (length == 1)
			continue;
		*(is_folded ? &reducer->length : &reducer->outputs) *= (size_t) length;
		rest = rest > (size_t) length ? rest / (size_t) GREATER(length, 1) : 1;
		if (walk != previous)
			walk->lengths[walk->rank++] = 1;
		walk->lengths[walk->rank - 1] *= length;
		walk->strides[walk->rank - 1] = (i32) rest;
		previous = walk;
	}
	reducer->across = previous == &reducer->folded;

	Walk *walks[] = {&reducer->kept, &reducer->folded};

	for (int i = 0; i < COUNT_OF(walks); i++)
		if (walks[i]->rank == 0)
			walks[i]->rank = walks[i]->lengths[0] = walks[i]->strides[0] = 1;
	reducer->cx = cx;
	reducer->stream = stream;
	reducer_finish_start(reducer);
}

/* A pass in progress. */
typedef struct FoldState
{
	Reducer *reducer;
	const FoldPass *pass;
	/* The dtype in which elements are read. */
	DType dtype;
	FoldKernel kernel;
	Element *totals;
	/* Whether the kernel reads the tensor where it lies, so that a block may have gaps. */
	bool in_place;
	/* This takes the elements if there is no kernel. */
	ElementVisitor visit;
	void *visit_argument;
} FoldState;

static inline bool
read_block(Reducer *reducer, DType dtype, size_t start, size_t count)
{
	Context *cx = reducer->cx;
	DType own = reducer->stream->tensor->dtype;

	if (reducer->cached_count == count && reducer->cached_start == start &&
		reducer->cached_dtype == dtype)
		return true;
	TRY(stream_read(cx, reducer->stream, start, count, reducer->computed, &reducer->cached));
	if (own != dtype)
	{
		kernels_cast(cx->host->kernels, reducer->converted, dtype, reducer->cached, own, count);
		reducer->cached = reducer->converted;
	}
	reducer->cached_start = start;
	reducer->cached_count = count;
	reducer->cached_dtype = dtype;
	return true;
}

static const f64 *
apply(const Kernels *kernels, Operation operation, f64 *out, const f64 *a, const f64 *b,
	  size_t count)
{
	const void *in[MAX_ARITY] = {a, b, a, a};

	kernel_for_operation(kernels, operation, DT_f64)(out, in, count);
	return out;
}

/* Folds a block of float64 after turning its elements into the pass's terms. */
static __attribute__((noinline)) void
fold_terms(const FoldState *state, void *totals, FoldBlock block)
{
	const Kernels *kernels = state->reducer->cx->host->kernels;
	const FoldPass *pass = state->pass;
	const f64 *given = block.given;
	const f64 *x = block.data;
	size_t count = block.rows * block.columns;
	f64 terms[STREAM_BLOCK];
	f64 spread[STREAM_BLOCK];

	for (size_t r = 0; given != NULL && r < block.rows; r++)
		if (state->reducer->across)
			kernels->layout->splat[sizeof(f64)](spread + r * block.columns, given + r,
												block.columns);
		else
			memcpy(spread + r * block.columns, given, block.columns * sizeof(f64));

	if (pass->term == TERM_ABS || pass->term == TERM_POWER)
		x = apply(kernels, OP_abs, terms, x, x, count);
	else if (pass->term != TERM_PLAIN)
		x = apply(kernels, OP_subtract, terms, x, spread, count);
	if (pass->term == TERM_EXP || pass->term == TERM_EXP_BUT_ONES)
		apply(kernels, OP_exp, terms, x, x, count);
	for (size_t i = 0; pass->term == TERM_EXP_BUT_ONES && i < count; i++)
		terms[i] = x[i] == 1 ? 0 : x[i];
	if (pass->term == TERM_POWER)
	{
		apply(kernels, OP_divide, terms, x, spread, count);
		kernels->layout->splat[sizeof(f64)](spread, &pass->power, count);
		apply(kernels, pass->power == 2 ? OP_square : OP_power, terms, x, spread, count);
	}
	if (pass->skip_nan)
		kernels->folds->blank_nan(terms, x, block.data, neutral_total(pass->fold, DT_f64).as_f64,
								  count);
	block.data = terms;
	state->kernel(totals, &block);
}

static __attribute__((noinline)) void
visit_block(const FoldState *state, size_t output, const FoldBlock *block)
{
	for (size_t r = 0; r < block->rows; r++)
		for (size_t c = 0; c < block->columns; c++)
		{
			Element x = ((const Element *) block->data)[r * block->stride + c];

			if (!state->pass->skip_nan || !isnan(x.as_f64))
				state->visit(state->visit_argument, output + (state->reducer->across ? r : c), x);
		}
}

/* Folds the block at `start` in the stream into the totals from `output` on. */
static inline bool
fold_block(const FoldState *state, size_t output, size_t start, FoldBlock *block)
{
	const FoldPass *pass = state->pass;
	Reducer *reducer = state->reducer;

	TRY(start == 0 || context_continue(reducer->cx));
	TRY(state->in_place || read_block(reducer, state->dtype, start, block->rows * block->columns));
	block->data = state->in_place ? tensor_at(reducer->stream->tensor, start) : reducer->cached;
	block->given = pass->given != NULL ? (const Element *) pass->given + output : NULL;
	if (state->kernel == NULL)
		visit_block(state, output, block);
	else if (has_terms(pass))
		fold_terms(state, state->totals + output, *block);
	else
		state->kernel(state->totals + output, block);
	return true;
}

/* Folds all the elements of `count` outputs that lie on the last kept axis. */
static bool
fold_neighbours(const FoldState *state, size_t output, size_t count)
{
	const Reducer *reducer = state->reducer;
	size_t base = (size_t) walk_offset(&reducer->kept, reducer->first + output);
	size_t run = last_length(&reducer->folded);
	size_t width = last_length(&reducer->kept);
	/* stream_read() gives a contiguous range, so a block can have several rows only if whole. */
	size_t most = reducer->across	? STREAM_BLOCK
				  : state->in_place ? BLOCK_IN_PLACE / count
				  : count == width	? STREAM_BLOCK / count
									: 1;

	for (size_t position = 0, taken = 0; position < reducer->length; position += taken)
	{
		taken = LESSER(most, run - position % run);

		FoldBlock block = {.rows = reducer->across ? count : taken,
						   .columns = reducer->across ? taken : count,
						   .stride = reducer->across ? taken : width,
						   .position = position};

		TRY(fold_block(state, output, base + (size_t) walk_offset(&reducer->folded, position),
					   &block));
	}
	return true;
}

static __attribute__((noinline)) bool
fold_in_blocks(const FoldState *state)
{
	const Reducer *reducer = state->reducer;
	size_t run = last_length(&reducer->kept);
	size_t most =
		reducer->across ? GREATER(STREAM_BLOCK / last_length(&reducer->folded), 1) : STREAM_BLOCK;

	for (size_t done = 0, count = 0; done < reducer->count; done += count)
	{
		count = LESSER(LESSER(most, reducer->count - done), run - (reducer->first + done) % run);
		TRY(fold_neighbours(state, done, count));
	}
	return true;
}

/* The GPU takes plain sums and extremes of whole [length, inner] slices. */
static __attribute__((noinline)) bool
fold_on_gpu(const Reducer *reducer, const FoldPass *pass, f64 *totals, bool *done)
{
	size_t inner = (size_t) reducer->folded.strides[0];
	GpuFold fold = pass->fold == FOLD_MIN ? GPU_MIN : pass->fold == FOLD_MAX ? GPU_MAX : GPU_SUM;

	if ((fold == GPU_SUM && pass->fold != FOLD_SUM) || has_terms(pass) ||
		reducer->folded.rank > 1 || reducer->first % inner != 0 || reducer->count % inner != 0)
		return true;

	GpuReduction how = {fold, reducer->count / inner, reducer->length, inner,
						reducer->first * reducer->length};

	return offload_reduction(reducer->cx, &reducer->stream->runner->pass, &how, totals, done);
}

bool
fold_stream(Reducer *reducer, const FoldPass *pass, void *totals)
{
	const Tensor *tensor = reducer->stream->tensor;
	bool fits_f32 = tensor->dtype == DT_f32 || dtype_size(tensor->dtype) <= 2;
	DType dtype = pass->exact					 ? dtype_summed(tensor->dtype)
				  : fits_f32 && !has_terms(pass) ? DT_f32
												 : DT_f64;
	FoldState state = {.reducer = reducer,
					   .pass = pass,
					   .dtype = dtype,
					   .kernel = reducer->kernels[pass->fold][dtype],
					   .totals = totals,
					   .in_place = reducer->stream->runner == NULL && tensor->dtype == dtype &&
								   !has_terms(pass)};
	Element neutral = neutral_total(pass->fold, dtype);
	bool offloaded = false;

	if (reducer->cx->host->gpu != NULL && reducer->stream->runner != NULL && tensor->count > 0)
		TRY(fold_on_gpu(reducer, pass, totals, &offloaded));
	if (offloaded)
		return true;
	for (size_t i = 0; i < reducer->count; i++)
		state.totals[i] = neutral;
	if (reducer->length == 0)
		return reducer->first == 0 || context_continue(reducer->cx);
	if (tensor->count > STREAM_BLOCK || reducer->kept.rank > 1 || reducer->folded.rank > 1)
		return fold_in_blocks(&state);

	/* A short vector or matrix is one block. */
	FoldBlock block = reducer->whole;

	return fold_block(&state, 0, 0, &block);
}

bool
reducer_visit(Reducer *reducer, bool skip_nan, ElementVisitor visit, void *argument)
{
	DType dtype = reducer->stream->tensor->dtype;
	FoldState state = {.reducer = reducer,
					   .pass = &(FoldPass){.skip_nan = skip_nan},
					   .dtype = dtype_is_float(dtype) ? DT_f64 : dtype_summed(dtype),
					   .visit = visit,
					   .visit_argument = argument};

	return reducer->length == 0 || fold_in_blocks(&state);
}
