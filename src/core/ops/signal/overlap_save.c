/*
 * Convolving by the FFT in float64, a block of the signal at a time, by the overlap-save method.
 *
 * The FFT spreads its error evenly over a block, in proportion to the norms of the block and of the
 * taps. That can drown an output whose own terms are small: beside a large sample, in a quiet
 * stretch, or where only small taps meet the signal. So an output is kept only if the magnitudes of
 * its own terms are shown to add up to a fixed share of that product of norms. Most outputs show it
 * by their own magnitude, and nearly all the others by their first few terms.
 *
 * The rest are in doubt. A long run of them goes through the FFT again, without the samples that it
 * does not depend on, and a short run is summed directly. No choice depends on the instruction set.
 */
#include "core/ops/signal/convolver.h"

#include "core/base/convert.h"

/* Outputs are kept or doubted in groups of this many. */
#define GROUP ((size_t) 32)
/*
 * The product of the norms may be this many times an output's terms, for each tap. For a result
 * narrower than float64 it may be more. The error is under 2^-44 of that product.
 */
#define RATIO_PER_TAP 16
#define NARROW_RATIO 0x1p20
/* The terms that may be looked at for each output, on average. */
#define TERMS_PER_OUTPUT 16
/* A run goes through the FFT again if its sums have this many terms for each element of a block. */
#define TERMS_WORTH_A_BLOCK 512
/* With norms between this and its reciprocal, the FFT neither overflows nor underflows. */
#define SAFE_NORM 0x1p900
/* Elements to work on between two questions about interrupts. */
#define PIECE ((size_t) 1 << 16)

/* The outputs that one part of the FFT's data gives. */
typedef struct Block
{
	size_t first;
	size_t count;
	f64 *data;
	/* For each group of outputs. */
	bool *is_in_doubt;
	/* Whether its NaN and infinities were replaced by zeros. */
	bool has_gaps;
} Block;

static size_t
groups_in(size_t outputs)
{
	return (outputs + GROUP - 1) / GROUP;
}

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
	size_t largest = 0;

	TRY(load_padded(job->cx, &job->taps, 0, fft->length, DT_f64, fft->data.re));
	TRY(measure_norm(job->cx, taps, job->taps.length, &job->taps_norm));
	for (size_t i = 1; i < job->taps.length; i++)
	{
		TRY(context_continue_at(job->cx, i));
		largest = fabs(taps[i]) > fabs(taps[largest]) ? i : largest;
	}
	job->largest_tap = job->taps.length - 1 - largest;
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

/* Goes through a filtered block's outputs in order. */
typedef struct Review
{
	const Convolver *job;
	const Block *block;
	/* What the magnitudes of an output's terms must add up to. */
	f64 least;
	/* How many more terms may be looked at. */
	size_t credit;
	/* Output i depends on those from index i on. NULL until they are needed. */
	const f64 *samples;
	/* The samples from the present output's first up to this one are zeros. */
	size_t silence_end;
} Review;

/* The transform has overwritten the block's own copy. */
static bool
load_samples(Review *review)
{
	const Convolver *job = review->job;
	const Block *block = review->block;

	if (review->samples != NULL)
		return true;
	if (job->signal.dtype == DT_f64 && block->first + 1 >= job->taps.length &&
		block->first + block->count <= job->signal.length)
	{
		review->samples = sequence_at(&job->signal, block->first + 1 - job->taps.length);
		return true;
	}
	review->samples = job->fft->scratch.re;
	return load_window(job, block->first, samples_of(job, block), DT_f64, job->fft->scratch.re);
}

/* An output whose window holds a NaN is NaN. One whose window holds an infinity is in doubt. */
static bool
restore_gaps(Review *review)
{
	const Block *block = review->block;
	size_t taps = review->job->taps.length;
	size_t nan_reach = 0;
	size_t infinity_reach = 0;

	TRY(load_samples(review));
	for (size_t i = 0; i < samples_of(review->job, block); i++)
	{
		TRY(context_continue_at(review->job->cx, i));
		nan_reach = isnan(review->samples[i]) ? i + taps : nan_reach;
		infinity_reach = isinf(review->samples[i]) ? i + taps : infinity_reach;
		if (i < nan_reach)
			block->data[i] = NAN;
		else if (i < infinity_reach && i >= taps - 1)
			block->is_in_doubt[(i - (taps - 1)) / GROUP] = true;
	}
	return true;
}

static bool
find_silence_end(Review *review, size_t output)
{
	size_t end = output + review->job->taps.length;
	size_t at = GREATER(review->silence_end, output);

	for (; at < end && review->samples[at] == 0; at++)
		TRY(context_continue_at(review->job->cx, at));
	review->silence_end = at;
	return true;
}

/* Adds up the magnitudes of an output's terms, from the largest tap on, while the credit lasts. */
static bool
has_enough_terms(Review *review, size_t output)
{
	const f64 *taps = (const f64 *) review->job->reversed_taps;
	size_t length = review->job->taps.length;
	size_t most = LESSER(LESSER(length, review->credit), PIECE);
	size_t tap = review->job->largest_tap;
	size_t used = 0;
	f64 sum = 0;

	for (; used < most && sum < review->least; used++, tap = tap + 1 < length ? tap + 1 : 0)
		sum += fabs(review->samples[output + tap] * taps[tap]);
	review->credit -= used;
	return sum >= review->least;
}

/* Whether any of a whole group is as small as `least`. Two at a time is quick on any processor. */
static inline bool
has_small_output(const f64 *outputs, f64 least)
{
	typedef f64 Pair __attribute__((vector_size(16), aligned(8), may_alias));
	typedef i64 Bits __attribute__((vector_size(16)));
	Bits found = {0, 0};

#pragma GCC unroll 16
	for (size_t i = 0; i < GROUP; i += 2)
		found |= (Pair) ((Bits) * (const Pair *) &outputs[i] & INT64_MAX) <= least;
	return (found[0] | found[1]) != 0;
}

static bool
review_group(Review *review, size_t group)
{
	const Convolver *job = review->job;
	f64 *outputs = outputs_of(job, review->block);
	bool *is_in_doubt = &review->block->is_in_doubt[group];
	size_t end = LESSER((group + 1) * GROUP, review->block->count);
	f64 least = review->least;

	review->credit += GROUP * TERMS_PER_OUTPUT;
	if (*is_in_doubt || (end % GROUP == 0 && !has_small_output(outputs + group * GROUP, least)))
		return true;
	for (size_t i = group * GROUP; i < end; i++)
	{
		/* Only restore_gaps() gives NaN, which is kept. */
		if (!(fabs(outputs[i]) <= least))
			continue;
		TRY(context_continue(job->cx) && load_samples(review) && find_silence_end(review, i));
		if (review->silence_end == i + job->taps.length)
			outputs[i] = 0;
		else if (!has_enough_terms(review, i))
		{
			*is_in_doubt = true;
			break;
		}
	}
	return true;
}

static bool
review_block(const Convolver *job, const Block *block, f64 norms)
{
	f64 ratio = RATIO_PER_TAP * (f64) job->taps.length;
	Review review = {.job = job,
					 .block = block,
					 .least = norms / (job->out_dtype == DT_f64 ? ratio : ratio + NARROW_RATIO)};

	ASSERT(job->computed == DT_f64 && job->taps_are_finite);
	TRY(!block->has_gaps || restore_gaps(&review));
	for (size_t group = 0; group < groups_in(block->count); group++)
		TRY(context_continue_at(job->cx, group) && review_group(&review, group));
	return true;
}

static bool
is_safe(f64 norm)
{
	return norm >= 1 / SAFE_NORM && norm <= SAFE_NORM;
}

/* Stores the outputs of two loaded blocks, and notes which of them are in doubt. */
static bool
filter_floats(const Convolver *job, Block *blocks)
{
	size_t front_groups = groups_in(blocks[0].count);
	size_t groups = front_groups + groups_in(blocks[1].count);
	f64 front = 0;
	f64 back = 0;

	TRY(ALLOCATE(job->cx, blocks[0].is_in_doubt, groups));
	blocks[1].is_in_doubt = blocks[0].is_in_doubt + front_groups;
	TRY(measure_block(job, &blocks[0], &front) && measure_block(job, &blocks[1], &back));

	/* The blocks share their errors. */
	f64 norm = front + back;
	bool can_filter = (norm == 0 || is_safe(norm)) &&
					  (job->taps_norm == 0 || is_safe(job->taps_norm)) &&
					  (norm == 0 || job->taps_norm == 0 || is_safe(norm * job->taps_norm));

	memset(blocks[0].is_in_doubt, !can_filter, groups);
	if (!can_filter)
		return true;
	TRY(fft_apply_filter(job->cx, job->fft, job->fft->table));
	for (const Block *block = blocks; block < blocks + 2; block++)
		TRY(review_block(job, block, norm * job->taps_norm) && store_block(job, block));
	return true;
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
settle_doubts(const Convolver *job, const Block *block, size_t most)
{
	size_t groups = groups_in(block->count);

	for (size_t group = 0; group < groups; group++)
	{
		size_t begin = group * GROUP;

		if (!block->is_in_doubt[group])
			continue;
		while (group < groups && block->is_in_doubt[group])
			group++;
		TRY(convolve_again(job, block->first + begin, LESSER(group * GROUP, block->count) - begin,
						   most));
	}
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
	int mark = job->cx->held_count;

	TRY(load_block(job, &blocks[0]) && load_block(job, &blocks[1]));
	/* Integers come here only if they are sure to round to the exact result. */
	if (job->out_dtype == DT_i64)
		return fft_apply_filter(job->cx, fft, fft->table) && store_block(job, &blocks[0]) &&
			   store_block(job, &blocks[1]);
	TRY(filter_floats(job, blocks));
	TRY(settle_doubts(job, &blocks[0], (count + 1) / 2) &&
		settle_doubts(job, &blocks[1], (count + 1) / 2));
	context_release(job->cx, mark);
	return true;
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
