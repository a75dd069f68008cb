/*
 * The sums that distances are made of.
 *
 * Elements widen to float64 as they are loaded, so float32 can neither overflow nor lose digits.
 * Element i goes to partial sum i % STRIPE whatever the vector width, so all levels agree.
 */
#include "kernels/distances.h"

#include "kernels/level.h"
#include "kernels/prefetch.h"
#include "scalar/half.h"

#define STRIPE 16
#define VECTORS (STRIPE / LANES(f64))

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

/* The square of a narrower dtype is exact, so fusing changes no bit, and it spares the adders. */
SCALAR f64_vector
add_square(f64_vector sum, f64_vector x, DType dtype)
{
#if defined(__AVX512F__)
	if (dtype != DT_f64)
		return _mm512_fmadd_pd(x, x, sum);
#elif defined(__AVX2__)
	if (dtype != DT_f64)
		return _mm256_fmadd_pd(x, x, sum);
#endif
	return sum + x * x;
}

/* Adds the upper half of the partial sums to the lower, until one is left. */
SCALAR f64
fold(f64_vector *partial)
{
	f64 lanes[LANES(f64)];

	for (size_t half = VECTORS / 2; half > 0; half /= 2)
		for (size_t v = 0; v < half; v++)
			partial[v] += partial[v + half];
	memcpy(lanes, partial, sizeof(lanes));
	for (size_t half = LANES(f64) / 2; half > 0; half /= 2)
		for (size_t lane = 0; lane < half; lane++)
			lanes[lane] += lanes[lane + half];
	return lanes[0];
}

#define TERM(T, magnitude)                     \
	SCALAR T T##_term(Metric metric, T x, T y) \
	{                                          \
		if (metric == METRIC_L2)               \
			return (x - y) * (x - y);          \
		if (metric == METRIC_L1)               \
			return magnitude(x - y);           \
		return x * y;                          \
	}
#define VECTOR_MAGNITUDE(x) ((f64_vector) (INT64_MAX & (f64_mask) (x)))
TERM(f64, fabs)
TERM(f64_vector, VECTOR_MAGNITUDE)

SCALAR DistanceSums
float_sums(Metric metric, const void *a, DType a_dtype, const void *b, DType b_dtype, size_t count)
{
	f64_vector terms[VECTORS] = {0};
	f64_vector squares[VECTORS] = {0};
	size_t i = 0;

	for (; i + STRIPE <= count; i += STRIPE)
	{
		prefetch_ahead((const char *) a + i * dtype_size(a_dtype), STRIPE * dtype_size(a_dtype));
#pragma GCC unroll 8
		for (size_t v = 0; v < VECTORS; v++)
		{
			f64_vector x = load_vector(a, a_dtype, i + v * LANES(f64));
			f64_vector y = load_vector(b, b_dtype, i + v * LANES(f64));

			terms[v] += f64_vector_term(metric, x, y);
			if (metric == METRIC_COSINE)
				squares[v] = add_square(squares[v], x, a_dtype);
		}
	}

	DistanceSums sums = {fold(terms), metric == METRIC_COSINE ? fold(squares) : 0};

#pragma GCC unroll 1
	for (; i < count; i++)
	{
		f64 x = load_one(a, a_dtype, i);
		f64 y = load_one(b, b_dtype, i);

		sums.terms += f64_term(metric, x, y);
		if (metric == METRIC_COSINE)
			sums.squares += x * x;
	}
	return sums;
}

/* Exact, as the sums in float64 are for these dtypes, so the order is the compiler's to choose. */
SCALAR DistanceSums
byte_sums(Metric metric, const void *a, const void *b, DType dtype, size_t count)
{
	i32 terms = 0;
	i32 squares = 0;

	for (size_t i = 0; i < count; i++)
	{
		i16 x = (i16) (dtype == DT_i8 ? ((const i8 *) a)[i] : ((const u8 *) a)[i]);
		i16 y = (i16) (dtype == DT_i8 ? ((const i8 *) b)[i] : ((const u8 *) b)[i]);
		i16 difference = (i16) (x - y);

		terms += metric == METRIC_L2   ? difference * difference
				 : metric == METRIC_L1 ? __builtin_abs(x - y)
									   : x * y;
		if (metric == METRIC_COSINE)
			squares += x * x;
	}
	return (DistanceSums){terms, squares};
}

#define KERNEL(metric, A, B)                                                                  \
	static DistanceSums sums_##metric##_##A##_##B(const void *a, const void *b, size_t count) \
	{                                                                                         \
		return sizeof(B) == 1 ? byte_sums(METRIC_##metric, a, b, DT_##A, count)               \
							  : float_sums(METRIC_##metric, a, DT_##A, b, DT_##B, count);     \
	}
#define ENTRY(metric, A, B) [DT_##A][METRIC_##metric] = sums_##metric##_##A##_##B,

/* clang-format off */
#define FOR_METRICS(X, A, B) X(INNER, A, B) X(COSINE, A, B) X(L2, A, B) X(L1, A, B)
#define WITH_SAME(X, T) FOR_METRICS(X, T, T)
#define WITH_F64(X, T) FOR_METRICS(X, T, f64)
#define FOR_NARROW(WITH, X) WITH(X, i8) WITH(X, u8) WITH(X, f16) WITH(X, bf16) WITH(X, f32)

FOR_NARROW(WITH_SAME, KERNEL)
FOR_NARROW(WITH_F64, KERNEL)
WITH_SAME(KERNEL, f64)

const DistanceKernels AT_LEVEL(distances) = {
	.with_same = {FOR_NARROW(WITH_SAME, ENTRY) WITH_SAME(ENTRY, f64)},
	.with_f64 = {FOR_NARROW(WITH_F64, ENTRY) WITH_F64(ENTRY, f64)},
};
/* clang-format on */
