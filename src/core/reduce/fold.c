/* Folding a stream along some of its axes. */
#include "core/reduce/fold.h"

#include "core/base/walk.h"
#include "core/executor/offload.h"

/* Elements in a block that needs no buffer. */
#define BLOCK_IN_PLACE ((size_t) 16 * STREAM_BLOCK)

static size_t
last_length(const Walk *walk)
{
	return (size_t) walk->lengths[walk->rank - 1];
}

void
folder_start(Folder *folder, Context *cx, const Stream *stream, AxisSet axes)
{
	const Shape *shape = &stream->tensor.shape;
	size_t rest = stream->tensor.count;
	const Walk *previous = NULL;

	folder->cx = cx;
	folder->stream = stream;
	folder->outputs = folder->length = 1;
	folder->first = folder->count = folder->held_count = 0;
	folder->kept.rank = folder->folded.rank = 0;
	for (int axis = 0; axis < shape->rank; axis++)
	{
		bool is_folded = (axes >> axis & 1) != 0;
		Walk *walk = is_folded ? &folder->folded : &folder->kept;
		i32 length = shape->lengths[axis];

		if (length == 1)
			continue;
		*(is_folded ? &folder->length : &folder->outputs) *= (size_t) length;
		rest = rest > (size_t) length ? rest / (size_t) GREATER(length, 1) : 1;
		if (walk != previous)
			walk->lengths[walk->rank++] = 1;
		walk->lengths[walk->rank - 1] *= length;
		walk->strides[walk->rank - 1] = (i32) rest;
		previous = walk;
	}
	folder->across = previous == &folder->folded;

	Walk *walks[] = {&folder->kept, &folder->folded};

	for (int i = 0; i < COUNT_OF(walks); i++)
		if (walks[i]->rank == 0)
			walks[i]->rank = walks[i]->lengths[0] = walks[i]->strides[0] = 1;
}

bool
folder_next(Folder *folder)
{
	size_t run = last_length(&folder->kept);

	folder->first += folder->count;
	folder->count = folder->outputs - folder->first;
	/* Short rows of outputs stay whole, so that many can be read at once. */
	if (folder->count > FOLD_BATCH)
		folder->count = run < FOLD_BATCH ? FOLD_BATCH / run * run : FOLD_BATCH;
	return folder->count > 0;
}

/* A pass in progress. */
typedef struct Sweep
{
	Folder *folder;
	const FoldPass *pass;
	/* What the kernel reads. */
	DType dtype;
	FoldKernel kernel;
	Element *totals;
	/* Whether the kernel reads the tensor where it lies, so that a block may have gaps. */
	bool in_place;
} Sweep;

static bool
has_terms(const FoldPass *pass)
{
	return pass->term != TERM_PLAIN || pass->skip_nan;
}

/* The total of no elements. */
static Element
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

static inline bool
read_block(Folder *folder, DType dtype, size_t start, size_t count)
{
	Context *cx = folder->cx;
	DType own = folder->stream->tensor.dtype;

	if (folder->held_count == count && folder->held_start == start && folder->held_dtype == dtype)
		return true;
	TRY(stream_read(cx, folder->stream, start, count, folder->computed, &folder->held));
	if (own != dtype)
	{
		kernels_cast(cx->host->kernels, folder->converted, dtype, folder->held, own, count);
		folder->held = folder->converted;
	}
	folder->held_start = start;
	folder->held_count = count;
	folder->held_dtype = dtype;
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
fold_terms(const Sweep *sweep, void *totals, FoldBlock block)
{
	const Kernels *kernels = sweep->folder->cx->host->kernels;
	const FoldPass *pass = sweep->pass;
	const f64 *given = block.given;
	const f64 *x = block.data;
	size_t count = block.rows * block.columns;
	f64 terms[STREAM_BLOCK];
	f64 spread[STREAM_BLOCK];

	for (size_t r = 0; given != NULL && r < block.rows; r++)
		if (sweep->folder->across)
			kernels->layout->splat[sizeof(f64)](spread + r * block.columns, given + r,
												block.columns);
		else
			memcpy(spread + r * block.columns, given, block.columns * sizeof(f64));

	if (pass->term == TERM_ABS || pass->term == TERM_POWER)
		x = apply(kernels, OP_abs, terms, x, x, count);
	else if (pass->term != TERM_PLAIN)
		x = apply(kernels, OP_subtract, terms, x, spread, count);
	if (pass->term == TERM_EXP)
		apply(kernels, OP_exp, terms, x, x, count);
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
	sweep->kernel(totals, &block);
}

/* Folds the block at `start` in the stream into the totals from `output` on. */
static inline bool
fold_block(const Sweep *sweep, size_t output, size_t start, FoldBlock *block)
{
	const FoldPass *pass = sweep->pass;
	Folder *folder = sweep->folder;

	TRY(start == 0 || context_continue(folder->cx));
	TRY(sweep->in_place || read_block(folder, sweep->dtype, start, block->rows * block->columns));
	block->data = sweep->in_place ? tensor_at(&folder->stream->tensor, start) : folder->held;
	block->given = pass->given != NULL ? (const Element *) pass->given + output : NULL;
	if (has_terms(pass))
		fold_terms(sweep, sweep->totals + output, *block);
	else
		sweep->kernel(sweep->totals + output, block);
	return true;
}

/* Folds all the elements of `count` outputs that lie on the last kept axis. */
static bool
fold_neighbours(const Sweep *sweep, size_t output, size_t count)
{
	const Folder *folder = sweep->folder;
	size_t base = (size_t) walk_offset(&folder->kept, folder->first + output);
	size_t run = last_length(&folder->folded);
	size_t width = last_length(&folder->kept);
	/* A read is one piece of the stream, so it has several rows only if they are whole. */
	size_t most = folder->across	? STREAM_BLOCK
				  : sweep->in_place ? BLOCK_IN_PLACE / count
				  : count == width	? STREAM_BLOCK / count
									: 1;

	for (size_t position = 0, taken = 0; position < folder->length; position += taken)
	{
		taken = LESSER(most, run - position % run);

		FoldBlock block = {.rows = folder->across ? count : taken,
						   .columns = folder->across ? taken : count,
						   .stride = folder->across ? taken : width,
						   .position = position};

		TRY(fold_block(sweep, output, base + (size_t) walk_offset(&folder->folded, position),
					   &block));
	}
	return true;
}

static __attribute__((noinline)) bool
fold_in_blocks(const Sweep *sweep)
{
	const Folder *folder = sweep->folder;
	size_t run = last_length(&folder->kept);
	size_t most =
		folder->across ? GREATER(STREAM_BLOCK / last_length(&folder->folded), 1) : STREAM_BLOCK;

	for (size_t done = 0, count = 0; done < folder->count; done += count)
	{
		count = LESSER(LESSER(most, folder->count - done), run - (folder->first + done) % run);
		TRY(fold_neighbours(sweep, done, count));
	}
	return true;
}

/* The GPU takes plain sums and extremes of whole [length, inner] slices. */
static __attribute__((noinline)) bool
fold_on_gpu(const Folder *folder, const FoldPass *pass, f64 *totals, bool *done)
{
	size_t inner = (size_t) folder->folded.strides[0];
	GpuFold fold = pass->fold == FOLD_MIN ? GPU_MIN : pass->fold == FOLD_MAX ? GPU_MAX : GPU_SUM;

	if ((fold == GPU_SUM && pass->fold != FOLD_SUM) || has_terms(pass) || folder->folded.rank > 1 ||
		folder->first % inner != 0 || folder->count % inner != 0)
		return true;

	GpuReduction how = {fold, folder->count / inner, folder->length, inner,
						folder->first * folder->length};

	return offload_reduction(folder->cx, &folder->stream->runner->pass, &how, totals, done);
}

bool
fold_batch(Folder *folder, const FoldPass *pass, void *totals)
{
	const FoldKernels *kernels = folder->cx->host->kernels->folds;
	const Tensor *tensor = &folder->stream->tensor;
	bool fits_f32 = tensor->dtype == DT_f32 || dtype_size(tensor->dtype) <= 2;
	DType dtype = pass->exact					 ? dtype_summed(tensor->dtype)
				  : fits_f32 && !has_terms(pass) ? DT_f32
												 : DT_f64;
	Sweep sweep = {
		folder, pass,
		dtype,	(folder->across ? kernels->across : kernels->down)[pass->fold][dtype],
		totals, folder->stream->runner == NULL && tensor->dtype == dtype && !has_terms(pass)};
	Element neutral = neutral_total(pass->fold, dtype);
	bool offloaded = false;

	if (folder->cx->host->gpu != NULL && folder->stream->runner != NULL && tensor->count > 0)
		TRY(fold_on_gpu(folder, pass, totals, &offloaded));
	if (offloaded)
		return true;
	for (size_t i = 0; i < folder->count; i++)
		sweep.totals[i] = neutral;
	if (folder->length == 0)
		return folder->first == 0 || context_continue(folder->cx);
	if (tensor->count > STREAM_BLOCK || folder->kept.rank > 1 || folder->folded.rank > 1)
		return fold_in_blocks(&sweep);

	/* Most calls are on one short vector or matrix, which is one block. */
	FoldBlock block = {.rows = folder->across ? folder->outputs : folder->length,
					   .columns = folder->across ? folder->length : folder->outputs};

	block.stride = block.columns;
	return fold_block(&sweep, 0, 0, &block);
}
