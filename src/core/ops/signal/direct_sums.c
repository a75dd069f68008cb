/*
 * Convolving by direct sums, with the kernel of the vector products: the windows of a signal are a
 * matrix whose rows start one element apart.
 */
#include "core/ops/signal/convolver.h"

#include "core/base/convert.h"
#include "kernels/cache_line.h"
#include "kernels/products.h"

/* A direct sum takes at most this many outputs at once, so that they stay in the L1 cache. */
#define DIRECT_OUTPUTS ((size_t) 2048)
/* And about this many multiplications, so that it can be canceled. */
#define DIRECT_WORK ((size_t) 1 << 24)

bool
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

/* Whole panels are quicker than a ragged one. A panel's outputs are a power of 2. */
static size_t
in_whole_panels(const Convolver *job, size_t outputs)
{
	size_t panel = job->cx->host->kernels->products->panel_bytes / dtype_size(job->computed);

	ASSERT((panel & (panel - 1)) == 0);
	return (outputs + panel - 1) & -panel;
}

bool
allocate_direct_sums(Convolver *job, size_t count)
{
	size_t size = dtype_size(job->computed);
	size_t taps = job->taps.length;

	ASSERT(job->computed == DT_f32 || job->computed == DT_f64);
	job->piece =
		in_whole_panels(job, LESSER(LESSER(count, DIRECT_OUTPUTS), DIRECT_WORK / taps + 1));

	void *block = context_allocate(job->cx, CACHE_LINE + 2 * (job->piece + taps) * size);

	TRY(block != NULL);
	job->sums = line_start(block);
	job->window = job->sums + job->piece * size;
	job->reversed_taps = job->window + (job->piece + taps) * size;
	return true;
}

bool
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
	return true;
}

/* Sets `count` sums from `index` on, with only these taps. */
static void
sum_windows(const Convolver *job, size_t index, size_t count, TapRange taps)
{
	size_t size = dtype_size(job->computed);
	size_t skipped = job->taps.length - taps.end;

	ASSERT(taps.begin < taps.end && index + count <= job->piece);
	job->cx->host->kernels->products->chain[job->computed](
		&(ProductBlock){.rows = 1,
						.outputs = count,
						.depth = taps.end - taps.begin,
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
		TapRange taps = taps_in_use(job, first + i, 1);

		TRY(context_continue(job->cx));
		if (taps.end - taps.begin < job->taps.length)
			sum_windows(job, i, 1, taps);
	}
	return true;
}

bool
convolve_directly(const Convolver *job, size_t first, size_t count)
{
	for (size_t output = first; output < first + count; output += job->piece)
	{
		size_t wanted = LESSER(job->piece, first + count - output);
		size_t summed = in_whole_panels(job, wanted);
		TapRange taps = taps_in_use(job, output, wanted);
		size_t skipped = job->taps.length - taps.end;

		TRY(context_continue(job->cx));
		TRY(load_window(job, output + skipped, summed + taps.end - taps.begin - 1, job->computed,
						job->window + skipped * dtype_size(job->computed)));
		sum_windows(job, 0, summed, taps);
		TRY(job->taps_are_finite || sum_edges_again(job, output, wanted));
		TRY(convert_elements(job->cx, output_at(job, output), job->out_dtype, job->sums,
							 job->computed, wanted, CAST_ROUND));
	}
	return true;
}
