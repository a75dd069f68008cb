/*
 * Convolving lines with a kernel.
 *
 * Convolution commutes, so here the longer of the two is the signal, and the shorter is the taps.
 * Few taps are summed directly, by the kernel of the vector products: the windows of a signal are a
 * matrix whose rows start one element apart. Many taps go through the FFT in float64, a block of
 * the signal at a time, by the overlap-save method.
 */
#include "core/ops/signal/convolution.h"

#include "core/base/convert.h"
#include "core/product/exact.h"
#include "kernels/cache_line.h"
#include "kernels/products.h"

#define MAX_DIRECT_TAPS 256
/* A direct sum takes at most this many outputs at once, so that they stay in the L1 cache. */
#define DIRECT_OUTPUTS ((size_t) 2048)
/* And about this many multiplications, so that it can be canceled. */
#define DIRECT_WORK ((size_t) 1 << 24)
/* A block of the FFT is this many times as long as the taps. */
#define BLOCK_TO_TAPS 4
/*
 * An output of the FFT is off by less than 2^-44 of the product of the norms of its inputs. So it
 * rounds to the right integer if that product stays this factor below 2^53.
 */
#define FFT_ROUNDING_MARGIN ((size_t) 1 << 11)

typedef struct Sequence
{
	const char *data;
	DType dtype;
	size_t length;
} Sequence;

typedef struct Convolver
{
	Context *cx;
	Sequence signal;
	Sequence taps;
	/* Where output `first` of the present line goes. */
	char *out;
	DType out_dtype;
	size_t first;

	/* For direct sums, in the dtype `computed`. The buffers are allocated on first use. */
	DType computed;
	size_t piece;
	char *reversed_taps;
	char *window;
	char *sums;
	bool has_reversed_taps;
	bool taps_are_finite;

	/* NULL for few taps. Its table holds the filter. */
	Fft *fft;
} Convolver;

static const void *
sequence_at(const Sequence *sequence, size_t index)
{
	return sequence->data + index * dtype_size(sequence->dtype);
}

static void *
output_at(const Convolver *job, size_t output)
{
	return job->out + (output - job->first) * dtype_size(job->out_dtype);
}

/* `count` elements from `start` on, with zeros for those that lie outside the sequence. */
static bool
load_padded(Context *cx, const Sequence *sequence, ptrdiff_t start, size_t count, DType dtype,
			void *out)
{
	size_t before = LESSER((size_t) GREATER(-start, 0), count);
	size_t from = LESSER((size_t) GREATER(start, 0), sequence->length);
	size_t inside = LESSER(count - before, sequence->length - from);

	return clear_elements(cx, out, dtype, 0, before) &&
		   convert_elements(cx, (char *) out + before * dtype_size(dtype), dtype,
							sequence_at(sequence, from), sequence->dtype, inside, CAST_ROUND) &&
		   clear_elements(cx, out, dtype, before + inside, count);
}

/* The samples that the outputs from `output` on depend on. */
static bool
load_window(const Convolver *job, size_t output, size_t count, DType dtype, void *out)
{
	return load_padded(job->cx, &job->signal, (ptrdiff_t) output + 1 - (ptrdiff_t) job->taps.length,
					   count, dtype, out);
}

/* The taps in [*begin, *end) meet a sample at this output. */
static void
find_overlap(const Convolver *job, size_t output, size_t *begin, size_t *end)
{
	*begin = output >= job->signal.length ? output - job->signal.length + 1 : 0;
	*end = LESSER(output + 1, job->taps.length);
}

static bool
convolve_exactly(const Convolver *job, size_t first, size_t count)
{
	size_t work = 0;

	for (size_t output = first; output < first + count; output++)
	{
		size_t begin = 0;
		size_t end = 0;

		find_overlap(job, output, &begin, &end);

		IntegerLine taps = {sequence_at(&job->taps, begin), job->taps.dtype, 1};
		IntegerLine samples = {sequence_at(&job->signal, output - begin), job->signal.dtype, -1};

		TRY(exact_dot(job->cx, "convolution", &taps, &samples, end - begin, &work,
					  output_at(job, output)));
	}
	return true;
}

static bool
allocate_direct(Convolver *job, size_t count)
{
	size_t size = dtype_size(job->computed);
	size_t panel = job->cx->host->kernels->products->panel_bytes / size;
	size_t taps = job->taps.length;
	size_t wanted = LESSER(LESSER(count, DIRECT_OUTPUTS), DIRECT_WORK / taps + 1);

	job->piece = (wanted + panel - 1) / panel * panel;

	void *block = context_allocate(job->cx, CACHE_LINE + 2 * (job->piece + taps) * size);

	TRY(block != NULL);
	job->sums = line_start(block);
	job->window = job->sums + job->piece * size;
	job->reversed_taps = job->window + (job->piece + taps) * size;
	return true;
}

static bool
reverse_taps(Convolver *job)
{
	size_t length = job->taps.length;
	bool are_finite = true;

	TRY(load_padded(job->cx, &job->taps, 0, length, job->computed, job->window));
	for (size_t i = 0; i < length; i++)
	{
		TRY(context_continue_at(job->cx, i));
		if (job->computed == DT_f32)
			are_finite &= isfinite(((f32 *) job->reversed_taps)[i] =
									   ((const f32 *) job->window)[length - 1 - i]);
		else
			are_finite &= isfinite(((f64 *) job->reversed_taps)[i] =
									   ((const f64 *) job->window)[length - 1 - i]);
	}
	job->taps_are_finite = are_finite;
	job->has_reversed_taps = true;
	return true;
}

/* Sets `count` sums from `index` on, leaving out the taps outside [begin, end). */
static void
sum_windows(const Convolver *job, size_t index, size_t count, size_t begin, size_t end)
{
	size_t size = dtype_size(job->computed);
	size_t skipped = job->taps.length - end;

	job->cx->host->kernels->products->chain[job->computed](
		&(ProductBlock){.rows = 1,
						.outputs = count,
						.depth = end - begin,
						.vectors = job->reversed_taps + skipped * size,
						.out = job->sums + index * size},
		&(Weights){.data = job->window + (index + skipped) * size, .stride = 1});
}

/* A tap that is NaN or infinite must not meet the zeros beyond the ends of the signal. */
static bool
sum_edges_again(const Convolver *job, size_t first, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		size_t begin = 0;
		size_t end = 0;

		find_overlap(job, first + i, &begin, &end);
		TRY(context_continue(job->cx));
		if (end - begin < job->taps.length)
			sum_windows(job, i, 1, begin, end);
	}
	return true;
}

static bool
convolve_directly(Convolver *job, size_t first, size_t count)
{
	size_t taps = job->taps.length;

	TRY(job->sums != NULL || allocate_direct(job, count));
	TRY(job->has_reversed_taps || reverse_taps(job));
	for (size_t output = first; output < first + count; output += job->piece)
	{
		size_t wanted = LESSER(job->piece, first + count - output);

		/* Whole panels are quicker than a ragged one, so the last piece is summed in full too. */
		TRY(context_continue(job->cx));
		TRY(load_window(job, output, job->piece + taps - 1, job->computed, job->window));
		sum_windows(job, 0, job->piece, 0, taps);
		TRY(job->taps_are_finite || sum_edges_again(job, output, wanted));
		TRY(convert_elements(job->cx, output_at(job, output), job->out_dtype, job->sums,
							 job->computed, wanted, CAST_ROUND));
	}
	return true;
}

/* The outputs that one block of the FFT gives. */
typedef struct Block
{
	size_t first;
	size_t count;
	f64 *data;
} Block;

static bool
make_filter(const Convolver *job)
{
	const Fft *fft = job->fft;

	return load_padded(job->cx, &job->taps, 0, fft->length, DT_f64, fft->data.re) &&
		   clear_elements(job->cx, fft->data.im, DT_f64, 0, fft->length) &&
		   fft_make_filter(job->cx, fft, fft->table);
}

/* Samples that no wanted output depends on are left out, so that they add no rounding error. */
static bool
load_block(const Convolver *job, const Block *block, bool skips_nan)
{
	size_t used = block->count > 0 ? block->count + job->taps.length - 1 : 0;

	TRY(load_window(job, block->first, used, DT_f64, block->data));
	for (size_t i = 0; skips_nan && i < used; i++)
	{
		TRY(context_continue_at(job->cx, i));
		block->data[i] = isnan(block->data[i]) ? 0 : block->data[i];
	}
	return clear_elements(job->cx, block->data, DT_f64, used, job->fft->length);
}

/* The taps are real, so one transform filters two blocks: its real and its imaginary parts. */
static bool
filter_blocks(const Convolver *job, const Block *blocks, bool skips_nan, bool *is_finite)
{
	bool finite = true;

	TRY(load_block(job, &blocks[0], skips_nan) && load_block(job, &blocks[1], skips_nan));
	TRY(fft_apply_filter(job->cx, job->fft, job->fft->table));
	for (const Block *block = blocks; block < blocks + 2; block++)
		for (size_t i = 0; i < block->count; i++)
		{
			TRY(context_continue_at(job->cx, i));
			finite &= isfinite(block->data[job->taps.length - 1 + i]);
		}
	*is_finite = finite;
	return true;
}

/* Makes NaN of each output whose window holds one. */
static bool
restore_nan(const Convolver *job, const Block *block)
{
	size_t used = block->count + job->taps.length - 1;
	f64 *samples = job->fft->scratch.re;
	size_t reach = 0;

	TRY(load_window(job, block->first, used, DT_f64, samples));
	for (size_t i = 0; i < used; i++)
	{
		TRY(context_continue_at(job->cx, i));
		reach = isnan(samples[i]) ? i + job->taps.length : reach;
		block->data[i] = i < reach ? NAN : block->data[i];
	}
	return true;
}

static bool
store_block(const Convolver *job, const Block *block)
{
	f64 *outputs = block->data + job->taps.length - 1;

	for (size_t i = 0; job->out_dtype == DT_i64 && i < block->count; i++)
	{
		TRY(context_continue_at(job->cx, i));
		outputs[i] = rint(outputs[i]);
	}
	return convert_elements(job->cx, output_at(job, block->first), job->out_dtype, outputs, DT_f64,
							block->count, CAST_ROUND);
}

/*
 * The FFT spreads a NaN or an infinity over its whole block. Such a block is filtered again with
 * zeros for its NaN. If that does not help, it is summed directly.
 */
static bool
convolve_blocks(Convolver *job, const Block *blocks)
{
	bool was_finite = false;
	bool is_finite = true;

	TRY(filter_blocks(job, blocks, false, &was_finite));
	TRY(was_finite || filter_blocks(job, blocks, true, &is_finite));
	if (!is_finite)
		return convolve_directly(job, blocks[0].first, blocks[0].count + blocks[1].count);
	for (const Block *block = blocks; block < blocks + 2 && block->count > 0; block++)
		TRY((was_finite || restore_nan(job, block)) && store_block(job, block));
	return true;
}

static bool
convolve_by_fft(Convolver *job, size_t first, size_t count)
{
	const Fft *fft = job->fft;
	size_t hop = fft->length - job->taps.length + 1;

	for (size_t done = 0; done < count; done += 2 * hop)
	{
		size_t both = LESSER(2 * hop, count - done);
		size_t front = LESSER(hop, both);
		Block blocks[] = {{first + done, front, fft->data.re},
						  {first + done + front, both - front, fft->data.im}};

		TRY(convolve_blocks(job, blocks));
	}
	return true;
}

/* Sets `computed` and `fft`. Integers go through floats only where that is sure to be exact. */
static bool
choose_method(Convolver *job, KeptMemory *kept, const Convolution *convolution)
{
	size_t taps = job->taps.length;
	bool is_integer = job->out_dtype == DT_i64;
	DType rounded = DT_f64;

	job->computed = dtype_computed_in(job->out_dtype);
	TRY(!is_integer ||
		exact_dtype(job->cx, convolution->lines, convolution->kernel, taps, &job->computed));
	if (taps <= MAX_DIRECT_TAPS)
		return true;

	size_t length = fft_fast_length(LESSER(BLOCK_TO_TAPS * taps, convolution->count / 2 + taps));

	TRY(!is_integer || exact_dtype(job->cx, convolution->lines, convolution->kernel,
								   2 * length * FFT_ROUNDING_MARGIN, &rounded));
	return rounded == DT_i64 || fft_open(job->cx, kept, DT_f64, length, &job->fft);
}

bool
convolve_lines(Context *cx, KeptMemory *kept, const Convolution *convolution)
{
	const Tensor *kernel = convolution->kernel;
	size_t count = convolution->count;
	bool lines_are_taps = convolution->line_length < kernel->count;
	Convolver job = {
		.cx = cx, .out_dtype = convolution->result->dtype, .first = convolution->first};
	Sequence *line = lines_are_taps ? &job.taps : &job.signal;

	*line = (Sequence){NULL, convolution->lines->dtype, convolution->line_length};
	*(lines_are_taps ? &job.signal : &job.taps) =
		(Sequence){kernel->data, kernel->dtype, kernel->count};
	TRY(choose_method(&job, kept, convolution));
	for (size_t i = 0; i * count < convolution->result->count; i++)
	{
		bool has_new_taps = i == 0 || lines_are_taps;

		line->data = tensor_at(convolution->lines, i * line->length);
		job.out = tensor_at(convolution->result, i * count);
		job.has_reversed_taps &= !has_new_taps;
		if (job.fft != NULL)
			TRY((!has_new_taps || make_filter(&job)) && convolve_by_fft(&job, job.first, count));
		else if (job.computed == DT_i64)
			TRY(context_continue(cx) && convolve_exactly(&job, job.first, count));
		else
			TRY(convolve_directly(&job, job.first, count));
	}
	return true;
}
