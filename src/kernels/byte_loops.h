/*
 * Distances between vectors of bytes; part of distances.c.
 *
 * These sums are exact, so they may be added in any order and still match float_sums().
 */
#pragma once

#include "kernels/level.h"

#if defined(__AVX512F__)
#define X86(instruction) _mm512_##instruction
typedef __m512i Bytes;
#elif defined(__AVX2__)
#define X86(instruction) _mm256_##instruction
typedef __m256i Bytes;
#endif

#ifdef X86
typedef i32 Totals __attribute__((vector_size(VECTOR_BYTES)));

SCALAR Bytes
load_bytes(const void *data, size_t i)
{
	return (Bytes) * (const f32_vector *) ((const char *) data + i);
}

SCALAR i32
add_totals(Totals totals)
{
#ifdef __AVX512F__
	return _mm512_reduce_add_epi32((Bytes) totals);
#else
	__m128i sum = _mm_add_epi32(_mm256_castsi256_si128((Bytes) totals),
								_mm256_extracti128_si256((Bytes) totals, 1));

	sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
	return _mm_cvtsi128_si32(sum) + _mm_extract_epi32(sum, 1);
#endif
}

/* The even bytes and the odd ones widen where they lie, which needs no shuffle. */
SCALAR Bytes
even_bytes(Bytes x, DType dtype)
{
	if (dtype == DT_i8)
		return X86(maddubs_epi16)(X86(set1_epi16)(1), x);
	return x & X86(set1_epi16)(0xff);
}

SCALAR Bytes
odd_bytes(Bytes x, DType dtype)
{
	return dtype == DT_i8 ? X86(srai_epi16)(x, 8) : X86(srli_epi16)(x, 8);
}

SCALAR Totals
multiply_bytes(Bytes x, Bytes y, DType dtype)
{
	return (Totals) X86(madd_epi16)(even_bytes(x, dtype), even_bytes(y, dtype)) +
		   (Totals) X86(madd_epi16)(odd_bytes(x, dtype), odd_bytes(y, dtype));
}

SCALAR Totals
byte_terms(Metric metric, Bytes x, Bytes y, DType dtype)
{
	if (metric != METRIC_L1 && metric != METRIC_L2)
		return multiply_bytes(x, y, dtype);

	/* The distance between two bytes of either dtype fits in a uint8. */
	Bytes distances = dtype == DT_i8 ? X86(sub_epi8)(X86(max_epi8)(x, y), X86(min_epi8)(x, y))
									 : X86(sub_epi8)(X86(max_epu8)(x, y), X86(min_epu8)(x, y));

	return metric == METRIC_L2 ? multiply_bytes(distances, distances, DT_u8)
							   : (Totals) X86(sad_epu8)(distances, (Bytes){0});
}

/* Looks up the number of ones in each half of each byte. */
SCALAR Totals
count_ones(Bytes x)
{
	const Bytes ones_in =
		X86(unpacklo_epi64)((Bytes){0} + 0x0302020102010100, (Bytes){0} + 0x0403030203020201);
	const Bytes low_half = X86(set1_epi8)(0x0f);
	Bytes counts = X86(add_epi8)(X86(shuffle_epi8)(ones_in, x & low_half),
								 X86(shuffle_epi8)(ones_in, X86(srli_epi16)(x, 4) & low_half));

	return (Totals) X86(sad_epu8)(counts, (Bytes){0});
}
#endif

/* At the other levels, the compiler vectorises the second loop. */
SCALAR DistanceSums
byte_sums(Metric metric, const void *a, const void *b, DType dtype, size_t count)
{
	i32 terms = 0;
	i32 squares = 0;
	size_t i = 0;

#ifdef X86
	Totals term_totals = {0};
	Totals square_totals = {0};

	for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)
	{
		Bytes x = load_bytes(a, i);

		term_totals += byte_terms(metric, x, load_bytes(b, i), dtype);
		if (metric == METRIC_COSINE)
			square_totals += multiply_bytes(x, x, dtype);
	}
	terms = add_totals(term_totals);
	squares = metric == METRIC_COSINE ? add_totals(square_totals) : 0;
#endif
	for (; i < count; i++)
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

SCALAR i32
differing_bits(const u8 *a, const u8 *b, size_t count)
{
	i32 total = 0;
	size_t i = 0;

#if defined(X86)
	/* Adding up the lanes costs as much as counting a vector's words one by one. */
	if (count >= 2 * VECTOR_BYTES)
	{
		Totals totals = {0};

		for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)
			totals += count_ones(load_bytes(a, i) ^ load_bytes(b, i));
		total = add_totals(totals);
	}
#elif defined(LEVEL_NEON)
	uint16x8_t totals = vdupq_n_u16(0);

	for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)
		totals = vpadalq_u8(totals, vcntq_u8(veorq_u8(vld1q_u8(a + i), vld1q_u8(b + i))));
	total = vaddvq_u16(totals);
#endif
	for (; i + sizeof(u64) <= count; i += sizeof(u64))
	{
		u64 words[2];

		memcpy(&words[0], a + i, sizeof(u64));
		memcpy(&words[1], b + i, sizeof(u64));
		total += __builtin_popcountll(words[0] ^ words[1]);
	}
	for (; i < count; i++)
		total += __builtin_popcount(a[i] ^ b[i]);
	return total;
}

static DistanceSums
sums_of_bits(const void *a, const void *b, size_t count)
{
	return (DistanceSums){differing_bits(a, b, count), 0};
}

static void
hamming_rows(f64 *out, const u8 *query, const u8 *rows, size_t count, size_t length)
{
	for (size_t row = 0; row < count; row++)
		out[row] = differing_bits(rows + row * length, query, length);
}
