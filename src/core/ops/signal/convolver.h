/* What the two methods of convolution share: direct sums, and the FFT. */
#pragma once

#include "core/ops/signal/fft.h"

typedef struct Sequence
{
	const char *data;
	DType dtype;
	size_t length;
} Sequence;

/* Convolution commutes, so the longer of the two is the signal, and the shorter is the taps. */
typedef struct Convolver
{
	Context *cx;
	Sequence signal;
	Sequence taps;
	/* Where output `first` of the present line goes. */
	char *out;
	DType out_dtype;
	size_t first;

	/* For direct sums, in the dtype `computed`. They take at most `piece` outputs at once. */
	DType computed;
	size_t piece;
	char *reversed_taps;
	char *window;
	char *sums;
	bool taps_are_finite;

	/* NULL for few taps. Its table holds the filter. */
	Fft *fft;
	/* The Euclidean norm of the taps. */
	f64 taps_norm;
} Convolver;

static inline const void *
sequence_at(const Sequence *sequence, size_t index)
{
	return sequence->data + index * dtype_size(sequence->dtype);
}

static inline void *
output_at(const Convolver *job, size_t output)
{
	ASSERT(output >= job->first);
	return job->out + (output - job->first) * dtype_size(job->out_dtype);
}

/* The taps in [begin, end). */
typedef struct TapRange
{
	size_t begin;
	size_t end;
} TapRange;

/* The taps that meet a sample at any of `count` outputs. */
static inline TapRange
taps_in_use(const Convolver *job, size_t first, size_t count)
{
	return (TapRange){first >= job->signal.length ? first - job->signal.length + 1 : 0,
					  LESSER(first + count, job->taps.length)};
}

/* `count` elements from `start` on, with zeros for those that lie outside the sequence. */
bool load_padded(Context *cx, const Sequence *sequence, ptrdiff_t start, size_t count, DType dtype,
				 void *out);

/* The first `count` samples of those that the outputs from `output` on depend on. */
static inline bool
load_window(const Convolver *job, size_t output, size_t count, DType dtype, void *out)
{
	return load_padded(job->cx, &job->signal, (ptrdiff_t) output + 1 - (ptrdiff_t) job->taps.length,
					   count, dtype, out);
}

/* The buffers are for lines of `count` outputs. Each new set of taps must then be reversed. */
bool allocate_direct_sums(Convolver *job, size_t count);
bool reverse_taps(Convolver *job);
bool convolve_directly(const Convolver *job, size_t first, size_t count);

/* For finite taps. Unless the result is of integers, they must have been reversed in float64. */
bool make_filter(Convolver *job);
bool convolve_by_fft(const Convolver *job, size_t first, size_t count);
