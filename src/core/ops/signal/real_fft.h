/* The Fourier transform of one line of real samples, and its inverse. */
#pragma once

#include "core/ops/signal/fft.h"

typedef struct RealFft
{
	size_t length;
	/* Of half the length if that is even: each two samples then make one complex number. */
	Fft *fft;
} RealFft;

/* The number of frequencies from 0 to half the sampling rate. */
static inline size_t
spectrum_bins(size_t length)
{
	return length / 2 + 1;
}

/* As fft_check_length() and fft_open(). */
bool real_fft_check_length(Context *cx, DType dtype, size_t length);
bool real_fft_open(Context *cx, KeptMemory *kept, DType dtype, size_t length, RealFft *plan);

/* The samples may be of any dtype. The results are of the plan's, with an element for each bin. */
bool real_fft_forward(Context *cx, const RealFft *plan, const void *samples, DType dtype,
					  ComplexArray spectrum);
bool real_fft_power(Context *cx, const RealFft *plan, const void *samples, DType dtype,
					void *power);

/* A spectrum of any dtypes. Missing bins count as 0, and extra ones are ignored. */
typedef struct GivenSpectrum
{
	ComplexArray bins;
	DType re_dtype;
	DType im_dtype;
	size_t count;
} GivenSpectrum;

bool real_fft_inverse(Context *cx, const RealFft *plan, const GivenSpectrum *spectrum,
					  void *samples);
