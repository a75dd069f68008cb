/*
 * Convolving by the FFT in float64, a block of the signal at a time, by the overlap-save method.
 *
 * The FFT spreads its error evenly over a block, in proportion to the norms of the block and of the
 * taps. That would drown an output whose own samples are small, as they are beside a sensor's fill
 * value. So an output is kept only if its window has a loud sample: one that is not far below the
 * block's root mean square. The other outputs lie in a few quiet stretches. A long one goes through
 * the FFT again, without the samples that it does not depend on, and a short one is summed
 * directly. No choice depends on the instruction set.
 */
#include "core/ops/signal/convolver.h"

#include "core/base/convert.h"

/*
 * The root mean square may be this many times a loud sample. For a result narrower than float64 the
 * norm may be that many times more. The error is under 2^-44 of the product of the norms.
 */
#define LOUD_RATIO 0x1p11
#define NARROW_RATIO 0x1p20
/* A stretch goes through the FFT again if its sums have this many terms for each element of a
 * block. */
#define TERMS_WORTH_A_BLOCK 128
/* Each has a window of its own, and a block is little more than four windows long. */
#define MOST_STRETCHES 8
/* With norms between this and its reciprocal, the FFT neither overflows nor underflows. */
#define SAFE_NORM 0x1p900
/* Elements to work on between two questions about interrupts. */
#define PIECE ((size_t) 1 << 16)

/* Outputs of a block whose windows have no loud sample. */
typedef struct Stretch
{
	size_t begin;
	size_t end;
	/* Whether all of their samples are zeros. */
	bool is_silent;
} Stretch;

/* The outputs that one part of the FFT's data gives. Output i depends on the samples from i on. */
typedef struct Block
{
	size_t first;
	size_t count;
	f64 *data;
	/* Whether its NaN and infinities were replaced by zeros. */
	bool has_gaps;
	int stretch_count;
	Stretch stretches[MOST_STRETCHES];
} Block;

static size_t
samples_of(const Convolver *job, const Block *block)
{
	return block->count > 0 ? block->count + job->taps.length - 1 : 0;
}

/* The first outputs of a circular convolution have wrapped round, and are of no use. */
static f64 *
outputs_of(const Convolver *job, const Block *block)
{
	return block->data + job->taps.length - 1;
}

static inline f64
square(f64 value)
{
	return value * value;
}

static f64
sum_squares(const f64 *values, size_t count, f64 scale)
{
	f64 sums[8] = {0};
	size_t i = 0;

	for (; i + 8 <= count; i += 8)
#pragma GCC unroll 8
		for (size_t lane = 0; lane < 8; lane++)
			sums[lane] += square(values[i + lane] * scale);
	for (; i < count; i++)
		sums[0] += square(values[i] * scale);
	return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

static bool
scaled_norm(Context *cx, const f64 *values, size_t count, f64 scale, f64 *norm)
{
	f64 sum = 0;

	for (size_t done = 0; done < count; done += PIECE)
	{
		TRY(context_continue(cx));
		sum += sum_squares(values + done, LESSER(PIECE, count - done), scale);
	}
	*norm = sqrt(sum) / scale;
	return true;
}

/* Measures again at another scale if the squares may have overflowed or underflowed. */
static bool
measure_norm(Context *cx, const f64 *values, size_t count, f64 *norm)
{
	TRY(scaled_norm(cx, values, count, 1, norm));
	if (*norm > 0x1p400 || *norm < 0x1p-400)
		return scaled_norm(cx, values, count, *norm > 1 ? 0x1p-600 : 0x1p600, norm);
	return true;
}

bool
make_filter(Convolver *job)
{
	const Fft *fft = job->fft;
	const f64 *taps = fft->data.re;

	TRY(load_padded(job->cx, &job->taps, 0, fft->length, DT_f64, fft->data.re));
	TRY(measure_norm(job->cx, taps, job->taps.length, &job->taps_norm));
	return clear_elements(job->cx, fft->data.im, DT_f64, 0, fft->length) &&
		   fft_make_filter(job->cx, fft, fft->table);
}

/* Samples that no wanted output depends on are left out, so that they add no rounding error. */
static bool
load_block(const Convolver *job, const Block *block)
{
	size_t used = samples_of(job, block);

	ASSERT(used <= job->fft->length);
	return load_window(job, block->first, used, DT_f64, block->data) &&
		   clear_elements(job->cx, block->data, DT_f64, used, job->fft->length);
}

/* The FFT would spread a NaN or an infinity over the whole block, so zeros take their places. */
static bool
measure_block(const Convolver *job, Block *block, f64 *norm)
{
	size_t used = samples_of(job, block);

	TRY(measure_norm(job->cx, block->data, used, norm));
	block->has_gaps = !isfinite(*norm);
	for (size_t i = 0; block->has_gaps && i < used; i++)
	{
		TRY(context_continue_at(job->cx, i));
		block->data[i] = isfinite(block->data[i]) ? block->data[i] : 0;
	}
	return !block->has_gaps || measure_norm(job->cx, block->data, used, norm);
}

static bool
store_block(const Convolver *job, const Block *block)
{
	f64 *outputs = outputs_of(job, block);

	for (size_t i = 0; job->out_dtype == DT_i64 && i < block->count; i++)
	{
		TRY(context_continue_at(job->cx, i));
		outputs[i] = rint(outputs[i]);
	}
	return convert_elements(job->cx, output_at(job, block->first), job->out_dtype, outputs, DT_f64,
							block->count, CAST_ROUND);
}

/* Moves `at` by `step` until it meets a sample above `level`, or is `limit`. */
static inline bool
skip_quiet(Context *cx, const f64 *samples, f64 level, ptrdiff_t step, size_t limit, size_t *at)
{
	for (;;)
	{
		size_t left = step > 0 ? limit - *at : *at - limit;
		const f64 *next = samples + *at - (step < 0);
		size_t passed = 0;

		for (; passed < LESSER(left, PIECE) && fabs(*next) <= level; next += step)
			passed++;
		*at += (size_t) step * passed;
		if (passed < PIECE)
			return true;
		TRY(context_continue(cx));
	}
}

/* A window is read from its end, so in a loud signal only a few samples of each are looked at. */
static bool
find_stretches(const Convolver *job, Block *block, f64 level)
{
	size_t taps = job->taps.length;
	size_t samples = samples_of(job, block);
	/* The samples from the window's start up to this one are known to be quiet. */
	size_t known = 0;

	for (size_t output = 0; output < block->count;)
	{
		size_t end = output + taps;
		size_t quiet_from = end;

		TRY(skip_quiet(job->cx, block->data, level, -1, known, &quiet_from));
		if (quiet_from > known)
		{
			known = end;
			output = quiet_from;
			continue;
		}

		size_t zeros_end = output;

		TRY(skip_quiet(job->cx, block->data, 0, 1, samples, &zeros_end));
		end = GREATER(end, zeros_end);
		TRY(skip_quiet(job->cx, block->data, level, 1, samples, &end));
		ASSERT(block->stretch_count < MOST_STRETCHES);
		block->stretches[block->stretch_count++] =
			(Stretch){output, end - taps + 1, zeros_end == end};
		known = output = end + 1;
	}
	return true;
}

/* An output whose window holds a NaN is NaN. One with an infinity there is summed directly. */
static bool
store_around_gaps(const Convolver *job, const Block *block)
{
	/* The transform has overwritten the block's own copy. */
	f64 *samples = job->fft->scratch.re;
	size_t count = samples_of(job, block);
	size_t taps = job->taps.length;
	size_t nan_reach = 0;
	size_t summed = 0;

	TRY(load_window(job, block->first, count, DT_f64, samples));
	for (size_t i = 0; i < count; i++)
	{
		TRY(context_continue_at(job->cx, i));
		nan_reach = isnan(samples[i]) ? i + taps : nan_reach;
		block->data[i] = i < nan_reach ? NAN : block->data[i];
	}
	TRY(store_block(job, block));
	for (size_t i = 0; i < count; i++)
	{
		TRY(context_continue_at(job->cx, i));
		if (!isinf(samples[i]) || i < summed)
			continue;

		/* One call serves the infinities that lie close together. */
		size_t begin = GREATER(GREATER(i + 1, taps) - taps, summed);

		summed = LESSER(i + taps, block->count);
		TRY(convolve_directly(job, block->first + begin, summed - begin));
	}
	return true;
}

static bool
finish_block(const Convolver *job, const Block *block)
{
	for (const Stretch *at = block->stretches; at < block->stretches + block->stretch_count; at++)
		TRY(!at->is_silent ||
			clear_elements(job->cx, outputs_of(job, block), DT_f64, at->begin, at->end));
	return block->has_gaps ? store_around_gaps(job, block) : store_block(job, block);
}

static bool
is_safe(f64 norm)
{
	return norm >= 1 / SAFE_NORM && norm <= SAFE_NORM;
}

/* Stores the outputs of two loaded blocks, and notes the stretches that need another attempt. */
static bool
filter_floats(const Convolver *job, Block *blocks)
{
	f64 front = 0;
	f64 back = 0;

	ASSERT(job->computed == DT_f64 && job->taps_are_finite);
	TRY(measure_block(job, &blocks[0], &front) && measure_block(job, &blocks[1], &back));

	/* The blocks share their errors. */
	f64 norm = front + back;
	f64 ratio = LOUD_RATIO * sqrt(2 * (f64) job->fft->length) +
				(job->out_dtype == DT_f64 ? 0 : NARROW_RATIO);
	bool can_filter = (norm == 0 || is_safe(norm)) &&
					  (job->taps_norm == 0 || is_safe(job->taps_norm)) &&
					  (norm == 0 || job->taps_norm == 0 || is_safe(norm * job->taps_norm));

	for (Block *block = blocks; block < blocks + 2; block++)
		if (can_filter)
			TRY(find_stretches(job, block, norm / ratio));
		else if (block->count > 0)
			block->stretches[block->stretch_count++] = (Stretch){0, block->count, false};
	return !can_filter || (fft_apply_filter(job->cx, job->fft, job->fft->table) &&
						   finish_block(job, &blocks[0]) && finish_block(job, &blocks[1]));
}

/* NOLINTBEGIN(misc-no-recursion): each level halves the outputs. */
static bool convolve_blocks(const Convolver *job, size_t first, size_t count);

/* Each new attempt has at most `most` outputs, half as many as the last, so that they end. */
static bool
convolve_again(const Convolver *job, size_t first, size_t count, size_t most)
{
	TapRange taps = taps_in_use(job, first, count);
	size_t half = count / 2;

	if (count * (taps.end - taps.begin) < TERMS_WORTH_A_BLOCK * job->fft->length)
		return convolve_directly(job, first, count);
	if (count <= most)
		return convolve_blocks(job, first, count);
	return convolve_again(job, first, half, most) &&
		   convolve_again(job, first + half, count - half, most);
}

static bool
settle_stretches(const Convolver *job, const Block *block, size_t most)
{
	for (const Stretch *at = block->stretches; at < block->stretches + block->stretch_count; at++)
		TRY(at->is_silent ||
			convolve_again(job, block->first + at->begin, at->end - at->begin, most));
	return true;
}

static size_t
block_outputs(const Convolver *job)
{
	return job->fft->length - job->taps.length + 1;
}

/* The taps are real, so one transform filters two blocks: its real and its imaginary parts. */
static bool
convolve_blocks(const Convolver *job, size_t first, size_t count)
{
	const Fft *fft = job->fft;
	size_t front = LESSER(block_outputs(job), count);
	Block blocks[] = {{.first = first, .count = front, .data = fft->data.re},
					  {.first = first + front, .count = count - front, .data = fft->data.im}};

	TRY(load_block(job, &blocks[0]) && load_block(job, &blocks[1]));
	/* Integers come here only if they are sure to round to the exact result. */
	if (job->out_dtype == DT_i64)
		return fft_apply_filter(job->cx, fft, fft->table) && store_block(job, &blocks[0]) &&
			   store_block(job, &blocks[1]);
	return filter_floats(job, blocks) && settle_stretches(job, &blocks[0], (count + 1) / 2) &&
		   settle_stretches(job, &blocks[1], (count + 1) / 2);
}
/* NOLINTEND(misc-no-recursion) */

bool
convolve_by_fft(const Convolver *job, size_t first, size_t count)
{
	size_t step = 2 * block_outputs(job);

	for (size_t done = 0; done < count; done += step)
		TRY(convolve_blocks(job, first + done, LESSER(step, count - done)));
	return true;
}
