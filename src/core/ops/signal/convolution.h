/* Convolving one line of samples with a kernel, in memory that is linear in their lengths. */
#pragma once

#include "core/ops/signal/fft.h"

/* For a number of lines of one dtype and length, and one kernel. Neither may be empty. */
typedef struct Convolution
{
	/* All the lines, end to end. */
	const Tensor *lines;
	size_t line_length;
	const Tensor *kernel;
	/* The part of each full convolution that is wanted. */
	size_t first;
	size_t count;
	/* Has room for that part of each line. It is int64 for integers. */
	const Tensor *result;
} Convolution;

/* Refuses a `count` of outputs whose FFT would be too large. `taps` is the shorter length. */
bool convolution_check_size(Context *cx, size_t taps, size_t count);

/* A plan for long kernels stays in `kept`, for the next call. */
bool convolve_lines(Context *cx, KeptMemory *kept, const Convolution *convolution);
