/*
 * The sums that distances are made of.
 *
 * Elements widen to float64 as they are loaded, so float32 can neither overflow nor lose digits.
 */
#include "kernels/distances.h"

#include "kernels/byte_loops.h"
#include "kernels/wide.h"
#include "scalar/split_integer.h"

/* The square of a narrower dtype is exact in float64, so a fused multiply-add changes no bit. */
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
	f64_vector terms[SUM_VECTORS] = {0};
	f64_vector squares[SUM_VECTORS] = {0};
	size_t i = 0;

	for (; i + SUM_LANES <= count; i += SUM_LANES)
	{
#pragma GCC unroll 8
		for (size_t v = 0; v < SUM_VECTORS; v++)
		{
			f64_vector x = load_vector(a, a_dtype, i + v * LANES(f64));
			f64_vector y = load_vector(b, b_dtype, i + v * LANES(f64));

			terms[v] += f64_vector_term(metric, x, y);
			if (metric == METRIC_COSINE)
				squares[v] = add_square(squares[v], x, a_dtype);
		}
	}

	DistanceSums sums = {add_lanes(terms), metric == METRIC_COSINE ? add_lanes(squares) : 0};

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

/* Adding a small integer to the bits of 1.5 * 2^52 adds it to the value, at every level's width. */
static int
widen_integers(f64 *out, const u64 *in, size_t count, bool is_signed)
{
	const u64 bits_of_offset = 0x4338000000000000;
	u64 sign = is_signed ? 1 : 0;
	u64 magnitudes = 1;

	INDEPENDENT
	for (size_t i = 0; i < count; i++)
	{
		out[i] = f64_of_bits(bits_of_offset + in[i]) - 0x1.8p52;
		magnitudes |= in[i] ^ (0 - (in[i] >> 63 & sign));
	}
	return 64 - __builtin_clzll(magnitudes);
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

extern const ScreeningKernels AT_LEVEL(screening);
extern const struct CodeKernels AT_LEVEL(codes);

const DistanceKernels AT_LEVEL(distances) = {
	.with_same = {FOR_NARROW(WITH_SAME, ENTRY) WITH_SAME(ENTRY, f64)
		[DT_u8][METRIC_HAMMING] = sums_of_bits, [DT_b8][METRIC_HAMMING] = sums_of_bits},
	.with_f64 = {FOR_NARROW(WITH_F64, ENTRY) WITH_F64(ENTRY, f64)},
	.widen_integers = widen_integers,
	.hamming_rows = hamming_rows,
	.screening = &AT_LEVEL(screening),
	.codes = &AT_LEVEL(codes),
};
/* clang-format on */
