/*
 * Resampling one axis through a filter that widens as the axis shrinks.
 *
 * A vision model expects the pixels that Pillow gave it in training, so the roundings are Pillow's.
 * Each sum runs in float64 from the first tap to the last. For uint8 the weights are first rounded
 * to 22 binary places, which makes the sum exact.
 */
#include "core/ops/signal/antialias.h"

#include "core/base/integers.h"

#include <math.h>

#define UINT8_WEIGHT_UNIT 0x1p22
/* Weights are computed for as many cells at a time as have this many. */
#define TABLE_WEIGHTS ((size_t) 1 << 15)
#define BLOCK ((size_t) 256)
#define TERMS_PER_QUESTION ((size_t) 1 << 16)

/* The source cells that one cell of the result sums. */
typedef struct Window
{
	size_t first;
	size_t count;
	f64 *weights;
} Window;

typedef struct Resampler
{
	Filter filter;
	Tensor source;
	size_t from;
	size_t to;
	/* The elements of the later axes. */
	size_t inner;
	/* The source cells for each cell of the result, and the same but at least 1. */
	f64 scale;
	f64 stretch;
	/* The terms summed since the last question about interrupts. */
	size_t terms;
} Resampler;

/* The cubic is Keys's, with a = -1/2. */
static f64
filter_at(Filter filter, f64 x)
{
	x = fabs(x);
	if (filter == FILTER_TRIANGLE)
		return x < 1 ? 1 - x : 0;
	if (x < 1)
		return (1.5 * x - 2.5) * x * x + 1;
	return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

static f64
radius(const Resampler *resampler)
{
	return (resampler->filter == FILTER_TRIANGLE ? 1 : 2) * resampler->stretch;
}

static bool
find_window(Context *cx, const Resampler *resampler, size_t cell, Window *window)
{
	f64 centre = ((f64) cell + 0.5) * resampler->scale;
	f64 narrowing = 1 / resampler->stretch;
	f64 total = 0;

	window->first = (size_t) GREATER(centre - radius(resampler) + 0.5, 0);
	window->count =
		LESSER((size_t) (centre + radius(resampler) + 0.5), resampler->from) - window->first;
	for (size_t i = 0; i < window->count; i++)
	{
		TRY(context_continue_at(cx, i));
		window->weights[i] =
			filter_at(resampler->filter, ((f64) (window->first + i) - centre + 0.5) * narrowing);
		total += window->weights[i];
	}
	ASSERT(total > 0);
	for (size_t i = 0; i < window->count; i++)
	{
		f64 weight = window->weights[i] / total;

		TRY(context_continue_at(cx, i));
		if (resampler->source.dtype == DT_u8)
			weight = (f64) (i64) (weight * UINT8_WEIGHT_UNIT + (weight < 0 ? -0.5 : 0.5)) /
					 UINT8_WEIGHT_UNIT;
		window->weights[i] = weight;
	}
	return true;
}

static inline u8
round_to_u8(f64 sum)
{
	return (u8) LESSER(GREATER(sum + 0.5, 0), 255);
}

/* Each sums a window for `count` adjacent elements. `in` is the first one's first term. */
#define DEFINE_SUM(T, ROUND)                                                            \
	static bool sum_##T(Context *cx, const Window *window, size_t stride, size_t count, \
						const void *in, void *out)                                      \
	{                                                                                   \
		const T *terms = in;                                                            \
		f64 sums[BLOCK];                                                                \
                                                                                        \
		for (size_t i = 0; i < count; i++)                                              \
			sums[i] = 0 + terms[i] * window->weights[0];                                \
		for (size_t tap = 1; tap < window->count; tap++)                                \
		{                                                                               \
			TRY(context_continue_at(cx, tap));                                          \
			for (size_t i = 0; i < count; i++)                                          \
				sums[i] += terms[tap * stride + i] * window->weights[tap];              \
		}                                                                               \
		for (size_t i = 0; i < count; i++)                                              \
			((T *) out)[i] = ROUND(sums[i]);                                            \
		return true;                                                                    \
	}

DEFINE_SUM(u8, round_to_u8)
DEFINE_SUM(f32, (f32))
DEFINE_SUM(f64, (f64))

/* Computes one cell of one line, for all of the later axes. */
static bool
sum_cell(Context *cx, Resampler *resampler, const Window *window, size_t line, size_t cell,
		 const Tensor *result)
{
	size_t inner = resampler->inner;

	for (size_t done = 0; done < inner; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, inner - done);
		const void *in =
			tensor_at(&resampler->source, (line * resampler->from + window->first) * inner + done);
		void *out = tensor_at(result, (line * resampler->to + cell) * inner + done);

		TRY((result->dtype == DT_u8	   ? sum_u8
			 : result->dtype == DT_f32 ? sum_f32
									   : sum_f64)(cx, window, inner, count, in, out));
		resampler->terms += count * window->count;
		if (resampler->terms >= TERMS_PER_QUESTION)
		{
			resampler->terms = 0;
			TRY(context_continue(cx));
		}
	}
	return true;
}

bool
antialias_axis(Context *cx, Tensor *tensor, int axis, i32 length, Filter filter)
{
	Shape shape = tensor->shape;
	f64 scale = (f64) shape.lengths[axis] / length;
	Resampler resampler = {.filter = filter,
						   .source = *tensor,
						   .from = (size_t) shape.lengths[axis],
						   .to = (size_t) length,
						   .inner = shape_span(&shape, axis + 1, shape.rank),
						   .scale = scale,
						   .stretch = GREATER(scale, 1)};
	size_t lines = shape_span(&shape, 0, axis);
	size_t taps = LESSER(2 * (size_t) ceil(radius(&resampler)) + 1, resampler.from);
	size_t cells = LESSER(GREATER(TABLE_WEIGHTS / taps, 1), resampler.to);
	Window *windows = NULL;
	f64 *weights = NULL;

	ASSERT(tensor->count > 0 && length > 0);
	ASSERT(tensor->dtype == DT_u8 || tensor->dtype == DT_f32 || tensor->dtype == DT_f64);
	shape.lengths[axis] = length;
	TRY(tensor_new(cx, tensor->dtype, &shape, tensor));
	TRY(ALLOCATE(cx, windows, cells) && ALLOCATE(cx, weights, cells * taps));
	for (size_t first = 0; first < resampler.to; first += cells)
	{
		size_t count = LESSER(cells, resampler.to - first);

		for (size_t i = 0; i < count; i++)
		{
			windows[i].weights = weights + i * taps;
			TRY(find_window(cx, &resampler, first + i, &windows[i]));
		}
		for (size_t line = 0; line < lines; line++)
			for (size_t i = 0; i < count; i++)
				TRY(sum_cell(cx, &resampler, &windows[i], line, first + i, tensor));
	}
	context_drop(cx, weights);
	context_drop(cx, windows);
	return true;
}
