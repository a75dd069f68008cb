/* Summing in float64, in an order that is the same at every level. */
#pragma once

#include "kernels/level.h"
#include "scalar/half.h"

/* Element i goes to partial sum i % SUM_LANES, whatever the width of a vector. */
#define SUM_LANES 16
#define SUM_VECTORS (SUM_LANES / LANES(f64))

/* These two take floats and 8-bit integers. */
SCALAR f64
load_one(const void *data, DType dtype, size_t i)
{
	switch (dtype)
	{
		case DT_i8:
			return ((const i8 *) data)[i];
		case DT_u8:
			return ((const u8 *) data)[i];
		case DT_f16:
			return f16_widen(((const f16 *) data)[i]);
		case DT_bf16:
			return bf16_widen(((const bf16 *) data)[i]);
		case DT_f32:
			return ((const f32 *) data)[i];
		default:
			return ((const f64 *) data)[i];
	}
}

/* The compiler's own conversions go through vectors of half the width. */
SCALAR f64_vector
load_vector(const void *data, DType dtype, size_t i)
{
	const void *at = (const char *) data + i * dtype_size(dtype);

	if (dtype == DT_f64)
		return *(const f64_vector *) at;
#if defined(__AVX512F__)
	if (dtype == DT_f32)
		return _mm512_cvtps_pd(_mm256_loadu_ps(at));
	if (dtype == DT_f16)
		return _mm512_cvtps_pd(_mm256_cvtph_ps(_mm_loadu_si128(at)));
	if (dtype == DT_bf16)
		return _mm512_cvtps_pd(
			(__m256) _mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128(at)), 16));
	return _mm512_cvtepi32_pd(dtype == DT_i8 ? _mm256_cvtepi8_epi32(_mm_loadl_epi64(at))
											 : _mm256_cvtepu8_epi32(_mm_loadl_epi64(at)));
#elif defined(__AVX2__)
	i32 bytes = 0;

	if (dtype == DT_f32)
		return _mm256_cvtps_pd(_mm_loadu_ps(at));
	if (dtype == DT_f16)
		return _mm256_cvtps_pd(_mm_cvtph_ps(_mm_loadl_epi64(at)));
	if (dtype == DT_bf16)
		return _mm256_cvtps_pd(
			(__m128) _mm_unpacklo_epi16(_mm_setzero_si128(), _mm_loadl_epi64(at)));
	memcpy(&bytes, at, sizeof(bytes));
	return _mm256_cvtepi32_pd(dtype == DT_i8 ? _mm_cvtepi8_epi32(_mm_cvtsi32_si128(bytes))
											 : _mm_cvtepu8_epi32(_mm_cvtsi32_si128(bytes)));
#else
	return (f64_vector){load_one(at, dtype, 0), load_one(at, dtype, 1)};
#endif
}

/* Adds the upper half of the lanes to the lower, until one is left. */
SCALAR f64
add_lanes(f64_vector *sums)
{
	f64 lanes[LANES(f64)];

#pragma GCC unroll 4
	for (size_t half = SUM_VECTORS / 2; half > 0; half /= 2)
#pragma GCC unroll 4
		for (size_t v = 0; v < half; v++)
			sums[v] += sums[v + half];
	memcpy(lanes, sums, sizeof(lanes));
#pragma GCC unroll 4
	for (size_t half = LANES(f64) / 2; half > 0; half /= 2)
#pragma GCC unroll 4
		for (size_t i = 0; i < half; i++)
			lanes[i] += lanes[i + half];
	return lanes[0];
}
