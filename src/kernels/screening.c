/* Loops for ruling rows out by a float32 product; see screening.h. */
#include "kernels/screening.h"

#include "kernels/wide.h"

typedef f32 f32_half_vector __attribute__((vector_size(VECTOR_BYTES / 2), aligned(1), may_alias));

SCALAR f64
recenter(f32 *out, const void *in, DType dtype, f64 scale, const f64 *center, size_t count)
{
	f64_vector squares[SUM_VECTORS] = {0};
	size_t i = 0;

	for (; i + SUM_LANES <= count; i += SUM_LANES)
#pragma GCC unroll 8
		for (size_t v = 0; v < SUM_VECTORS; v++)
		{
			size_t at = i + v * LANES(f64);
			f64_vector x = load_vector(in, dtype, at) * scale - load_vector(center, DT_f64, at);

			*(f32_half_vector *) (out + at) = __builtin_convertvector(x, f32_half_vector);
			squares[v] += x * x;
		}

	f64 sum = add_lanes(squares);

#pragma GCC unroll 1
	for (; i < count; i++)
	{
		f64 x = load_one(in, dtype, i) * scale - center[i];

		out[i] = (f32) x;
		sum += x * x;
	}
	return sum;
}

/* Without their signs, floats are in the order of their bits, and NaN is last. */
static f32
largest_magnitude(const f32 *in, size_t count)
{
	i32 largest = 0;
	f32 result = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
	{
		i32 bits = ((const i32 *) in)[i] & INT32_MAX;

		largest = GREATER(largest, bits);
	}
	memcpy(&result, &largest, sizeof(result));
	return result;
}

static f32
sum_magnitudes(const f32 *in, size_t count)
{
	f32_vector sums = {0};
	f32 lanes[LANES(f32)];
	size_t i = 0;

	for (; i + LANES(f32) <= count; i += LANES(f32))
		sums += (f32_vector) (INT32_MAX & (f32_mask) * (const f32_vector *) (in + i));
	memcpy(lanes, &sums, sizeof(lanes));
#pragma GCC unroll 4
	for (size_t half = LANES(f32) / 2; half > 0; half /= 2)
		for (size_t lane = 0; lane < half; lane++)
			lanes[lane] += lanes[lane + half];
#pragma GCC unroll 1
	for (; i < count; i++)
		lanes[0] += fabsf(in[i]);
	return lanes[0];
}

static void
column_maxima(f32 *out, const f32 *matrix, size_t rows, size_t columns)
{
	memcpy(out, matrix, columns * sizeof(f32));
	for (size_t row = 1; row < rows; row++)
	{
		INDEPENDENT
		for (size_t i = 0; i < columns; i++)
			out[i] = GREATER(matrix[row * columns + i], out[i]);
	}
}

/* Bit n is set if lane n of `a` is not below that of `b`. */
SCALAR unsigned
lanes_not_below(f32_vector a, f32_vector b)
{
#if defined(__AVX512F__)
	return _mm512_cmp_ps_mask(a, b, _CMP_NLT_UQ);
#elif defined(__AVX2__)
	return (unsigned) _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NLT_UQ));
#else
	f32_mask bits = ~(a < b) & (f32_mask){1, 2, 4, 8};

	return (unsigned) (bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

static size_t
best_candidate(const f32 *products, const f32 *terms, f32 weight, size_t count)
{
	f32_vector greatest = (f32_vector){0} - INFINITY;
	/* For each lane, where the vector starts in which it was greatest. */
	f32_mask starts = {0};
	f32 most = -INFINITY;
	size_t best = 0;
	size_t i = 0;

	for (; i + LANES(f32) <= count; i += LANES(f32))
	{
		f32_vector margins =
			*(const f32_vector *) (products + i) - *(const f32_vector *) (terms + i) * weight;
		f32_mask wins = margins > greatest;

		greatest = (f32_vector) (((f32_mask) margins & wins) | ((f32_mask) greatest & ~wins));
		starts = ((i32) i & wins) | (starts & ~wins);
	}
	for (size_t lane = 0; lane < LANES(f32); lane++)
	{
		best = greatest[lane] > most ? (size_t) starts[lane] + lane : best;
		most = GREATER(greatest[lane], most);
	}
#pragma GCC unroll 1
	for (; i < count; i++)
	{
		f32 margin = products[i] - terms[i] * weight;

		best = margin > most ? i : best;
		most = margin > most ? margin : most;
	}
	return best;
}

static size_t
next_candidate(const f32 *products, const f32 *terms, f32 weight, f32 offset, size_t start,
			   size_t count)
{
	size_t i = start;

	while (i < count && count >= LANES(f32))
	{
		/* The last vector overlaps the one before it. */
		size_t at = LESSER(i, count - LANES(f32));
		unsigned lanes = lanes_not_below(*(const f32_vector *) (products + at),
										 *(const f32_vector *) (terms + at) * weight + offset) >>
						 (i - at);

		if (lanes != 0)
			return i + (size_t) __builtin_ctz(lanes);
		i = at + LANES(f32);
	}
	while (i < count && products[i] < terms[i] * weight + offset)
		i++;
	return i;
}

#define RECENTER(T)                                                                               \
	static f64 recenter_##T(f32 *out, const void *in, f64 scale, const f64 *center, size_t count) \
	{                                                                                             \
		return recenter(out, in, DT_##T, scale, center, count);                                   \
	}
#define ENTRY(T) [DT_##T] = recenter_##T,
#define FOR_LOADABLE(X) X(i8) X(u8) X(f16) X(bf16) X(f32) X(f64)

FOR_LOADABLE(RECENTER)

const ScreeningKernels AT_LEVEL(screening) = {
#if defined(__AVX2__) || defined(LEVEL_NEON)
	.has_fast_product = true,
#endif
	.recenter = {FOR_LOADABLE(ENTRY)},
	.largest_magnitude = largest_magnitude,
	.sum_magnitudes = sum_magnitudes,
	.column_maxima = column_maxima,
	.best_candidate = best_candidate,
	.next_candidate = next_candidate,
};
