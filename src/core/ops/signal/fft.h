/* The discrete Fourier transform of complex numbers, in n log n time for any length. */
#pragma once

#include "core/graph/operator.h"
#include "core/ops/signal/roots.h"
#include "kernels/fourier.h"

/* A plan for one dtype and length, with the buffers that it works in. */
typedef struct Fft
{
	DType dtype;
	size_t length;
	const FourierLoops *loops;

	/* Each of these three has room for one element more than the length. */
	ComplexArray data;
	/* For the caller to use between transforms, which overwrite it. */
	ComplexArray scratch;
	/* For a table of the caller's, which lasts as long as the plan. The flag starts false. */
	ComplexArray table;
	bool has_table;

	/* The length of the transform that `steps` does. It is longer for Bluestein's algorithm. */
	size_t size;
	FourierSteps steps;
	ComplexArray chirp;
	ComplexArray chirp_filter;
} Fft;

/* The least length of at least `least` that is quick to transform. */
size_t fft_fast_length(size_t least);

/* Refuses a length that fft_open() would, for a caller that has yet to allocate anything. */
bool fft_check_length(Context *cx, DType dtype, size_t length);

/*
 * Takes the plan from `kept`, or makes one and leaves it there. A very large plan is held by the
 * Context instead. The dtype is float32 or float64, and the length is not 0.
 */
bool fft_open(Context *cx, KeptMemory *kept, DType dtype, size_t length, Fft **fft);

/* Replaces the data by its transform. */
bool fft_forward(Context *cx, const Fft *fft);

/* For a length from fft_fast_length(). The first makes a filter of the data, which it spoils. */
bool fft_make_filter(Context *cx, const Fft *fft, ComplexArray filter);
/* Replaces the data by its circular convolution with what the filter was made of. */
bool fft_apply_filter(Context *cx, const Fft *fft, ComplexArray filter);

/* Runs one of the plan's loops on `count` elements, answering interrupts. */
static inline bool
fft_loop(Context *cx, ComplexLoop loop, const ComplexJob *job, size_t count)
{
	const size_t piece = (size_t) 1 << 16;

	for (size_t done = 0; done < count; done += piece)
	{
		TRY(done == 0 || context_continue(cx));
		loop(job, done, LESSER(done + piece, count));
	}
	return true;
}

/* Sets the elements in [begin, end) of an array to 0, answering interrupts. */
bool clear_elements(Context *cx, void *data, DType dtype, size_t begin, size_t end);

static inline Complex
complex_load(ComplexArray array, DType dtype, size_t index)
{
	if (dtype == DT_f32)
		return (Complex){((f32 *) array.re)[index], ((f32 *) array.im)[index]};
	return (Complex){((f64 *) array.re)[index], ((f64 *) array.im)[index]};
}

static inline void
complex_store(ComplexArray array, DType dtype, size_t index, Complex value)
{
	if (dtype == DT_f32)
	{
		((f32 *) array.re)[index] = (f32) value.re;
		((f32 *) array.im)[index] = (f32) value.im;
	}
	else
	{
		((f64 *) array.re)[index] = value.re;
		((f64 *) array.im)[index] = value.im;
	}
}
