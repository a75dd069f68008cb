/* Loops for making and searching the index's codes; see codes.h. */
#include "kernels/codes.h"

#include "kernels/cache_line.h"
#include "kernels/level.h"
#include "scalar/half.h"

#define AT(pointer, i) (*(const f32_vector *) ((pointer) + (i)))
/* Adding this and taking it away rounds a small number to a whole one. */
#define ROUNDER 0x1.8p23F

SCALAR f32
sum_of_lanes(f32_vector vector)
{
	f32 sum = 0;

	for (size_t lane = 0; lane < LANES(f32); lane++)
		sum += vector[lane];
	return sum;
}

/* Without their signs, floats are in the order of their bits. */
static f32
largest_product(const f32 *a, const f32 *b, size_t count)
{
	i32 largest = 0;

	for (size_t i = 0; i < count; i++)
		largest = GREATER(largest, (i32) (bits_of_f32(a[i] * b[i]) & INT32_MAX));
	return f32_of_bits((u32) largest);
}

/* The errors are those of the codes as they come out, so no rounding here can spoil a bound. */
static CodingSums
code_row(u8 *out, const f32 *in, const f32 *scales, const f32 *inverses, f32 step, size_t count)
{
	f32_vector coarse_errors = {0};
	f32_vector fine_errors = {0};
	f32_vector coarse_sizes = {0};
	f32_vector fine_sizes = {0};
	f32 per_step = 1 / step;

	for (size_t first = 0; first < count; first += CODE_UNIT)
	{
		i32 codes[CODE_UNIT];

		for (size_t at = 0; at < CODE_UNIT; at += LANES(f32))
		{
			size_t i = first + at;
			f32_vector shifted = AT(in, i) * AT(inverses, i) * per_step + FINE_MIDDLE + ROUNDER;
			f32_mask code = (f32_mask) shifted & 0xff;
			f32_vector fine = __builtin_convertvector(code, f32_vector) - FINE_MIDDLE;
			f32_vector coarse = __builtin_convertvector(code & 0xf0, f32_vector) - COARSE_MIDDLE;
			f32_vector fine_error = AT(in, i) - AT(scales, i) * step * fine;
			f32_vector coarse_error = AT(in, i) - AT(scales, i) * step * coarse;

			coarse_errors += coarse_error * coarse_error;
			fine_errors += fine_error * fine_error;
			coarse_sizes += coarse * coarse;
			fine_sizes += fine * fine;
			memcpy(&codes[at], &code, sizeof(code));
		}
		for (size_t i = 0; i < CODE_UNIT; i++)
			out[first + i] = (u8) codes[i];
	}
	return (CodingSums){sum_of_lanes(coarse_errors), sum_of_lanes(fine_errors),
						sum_of_lanes(coarse_sizes), sum_of_lanes(fine_sizes)};
}

static void
split_codes(u8 *high, u8 *low, const u8 *codes, size_t bytes)
{
	INDEPENDENT
	for (size_t i = 0; i < bytes; i++)
	{
		high[i] = (u8) (codes[i] >> 4 | (codes[bytes + i] & 0xf0));
		low[i] = (u8) ((codes[i] & 0x0f) | codes[bytes + i] << 4);
	}
}

static f32
code_query(i8 *out, const f32 *in, const f32 *scales, f32 factor, size_t count, i32 *sum)
{
	f32_vector errors = {0};
	i32 total = 0;

	for (size_t first = 0; first < count; first += CODE_UNIT)
	{
		f32 codes[CODE_UNIT];

		for (size_t at = 0; at < CODE_UNIT; at += LANES(f32))
		{
			size_t i = first + at;
			f32_vector exact = AT(in, i) * AT(scales, i) * factor;
			f32_vector rounded = exact + ROUNDER - ROUNDER;

			errors += (exact - rounded) * (exact - rounded);
			memcpy(&codes[at], &rounded, sizeof(rounded));
		}
		for (size_t i = 0; i < CODE_UNIT; i++)
		{
			out[first + i] = (i8) (i32) codes[i];
			total += out[first + i];
		}
	}
	*sum = total;
	return sum_of_lanes(errors);
}

#if defined(__AVX2__)
SCALAR __m256i
load_32(const void *data, size_t i)
{
	return _mm256_loadu_si256((const __m256i *) ((const char *) data + i));
}

/* No sum of four products of a half byte and a byte overflows 16 bits. */
SCALAR __m256i
products_of_32(const u8 *row, const i8 *query, size_t bytes, size_t i)
{
	const __m256i half = _mm256_set1_epi8(0x0f);
	__m256i codes = load_32(row, i);

	return _mm256_add_epi16(
		_mm256_maddubs_epi16(codes & half, load_32(query, i)),
		_mm256_maddubs_epi16(_mm256_srli_epi16(codes, 4) & half, load_32(query, bytes + i)));
}

SCALAR i32
add_integers(__m256i sums)
{
	__m128i sum = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));

	sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
	return _mm_cvtsi128_si32(sum) + _mm_extract_epi32(sum, 1);
}

/* Memory is what limits this, so AVX-512 without VNNI uses it too. */
SCALAR i32
row_product(const u8 *row, size_t bytes, const i8 *query, const u8 *upcoming)
{
	const __m256i ones = _mm256_set1_epi16(1);
	__m256i sums = _mm256_setzero_si256();
	size_t i = 0;

	for (; i + CACHE_LINE <= bytes; i += CACHE_LINE)
	{
		__m256i products = _mm256_add_epi16(products_of_32(row, query, bytes, i),
											products_of_32(row, query, bytes, i + 32));

		prefetch_bytes(upcoming + i, 1);
		sums = _mm256_add_epi32(sums, _mm256_madd_epi16(products, ones));
	}
	if (i < bytes)
	{
		prefetch_bytes(upcoming + i, 1);
		sums =
			_mm256_add_epi32(sums, _mm256_madd_epi16(products_of_32(row, query, bytes, i), ones));
	}
	return add_integers(sums);
}
#elif defined(LEVEL_NEON)
SCALAR i32
row_product(const u8 *row, size_t bytes, const i8 *query, const u8 *upcoming)
{
	int32x4_t sums = vdupq_n_s32(0);

	prefetch_bytes(upcoming, bytes);
	for (size_t i = 0; i < bytes; i += VECTOR_BYTES)
	{
		uint8x16_t codes = vld1q_u8(row + i);
		int8x16_t low = vreinterpretq_s8_u8(vandq_u8(codes, vdupq_n_u8(0x0f)));
		int8x16_t high = vreinterpretq_s8_u8(vshrq_n_u8(codes, 4));
		int8x16_t first = vld1q_s8(query + i);
		int8x16_t second = vld1q_s8(query + bytes + i);
		int16x8_t products =
			vmlal_high_s8(vmull_s8(vget_low_s8(low), vget_low_s8(first)), low, first);

		products = vmlal_s8(products, vget_low_s8(high), vget_low_s8(second));
		sums = vpadalq_s16(sums, vmlal_high_s8(products, high, second));
	}
	return vaddvq_s32(sums);
}
#else
SCALAR i32
row_product(const u8 *row, size_t bytes, const i8 *query, const u8 *upcoming)
{
	i32 sum = 0;

	prefetch_bytes(upcoming, bytes);
	for (size_t i = 0; i < bytes; i++)
		sum += (i16) ((row[i] & 0x0f) * query[i] + (row[i] >> 4) * query[bytes + i]);
	return sum;
}
#endif

static void
multiply_rows(i32 *sums, i32 weight, const u8 *rows, size_t count, size_t bytes, const i8 *query,
			  const u8 *upcoming)
{
	for (size_t row = 0; row < count; row++)
		sums[row] += weight * row_product(rows + row * bytes, bytes, query, upcoming + row * bytes);
}

#if defined(__AVX512F__)
static __attribute__((target("avx512vnni"))) void
multiply_rows_by_vnni(i32 *sums, i32 weight, const u8 *rows, size_t count, size_t bytes,
					  const i8 *query, const u8 *upcoming)
{
	const __m512i half = _mm512_set1_epi8(0x0f);

	for (size_t row = 0; row < count; row++, rows += bytes, upcoming += bytes)
	{
		__m512i low = _mm512_setzero_si512();
		__m512i high = _mm512_setzero_si512();

		for (size_t i = 0; i < bytes; i += VECTOR_BYTES)
		{
			__mmask64 present = bytes - i >= VECTOR_BYTES ? UINT64_MAX : UINT32_MAX;
			__m512i codes = _mm512_maskz_loadu_epi8(present, rows + i);

			prefetch_bytes(upcoming + i, 1);
			low =
				_mm512_dpbusd_epi32(low, codes & half, _mm512_maskz_loadu_epi8(present, query + i));
			high = _mm512_dpbusd_epi32(high, _mm512_srli_epi16(codes, 4) & half,
									   _mm512_maskz_loadu_epi8(present, query + bytes + i));
		}
		sums[row] += weight * _mm512_reduce_add_epi32(_mm512_add_epi32(low, high));
	}
}
#endif

static CodeProduct
quickest_product(void)
{
#if defined(__AVX512F__)
	if (__builtin_cpu_supports("avx512vnni"))
		return multiply_rows_by_vnni;
#endif
	return multiply_rows;
}

/* These have as many lanes as an f64_vector. */
#define NARROW(T) T __attribute__((vector_size(LANES(f64) * sizeof(T)), aligned(1), may_alias))
typedef NARROW(f32) f32_narrow;
typedef NARROW(i32) i32_narrow;
typedef NARROW(u16) u16_narrow;

#define WIDENED(type, pointer) __builtin_convertvector(*(const type *) (pointer), f64_vector)
#define EVERY(value) ((f64_vector){0} + (value))

SCALAR f64_vector
widened_bf16(const bf16 *values)
{
	i32_narrow bits = __builtin_convertvector(*(const u16_narrow *) values, i32_narrow) << 16;

	return __builtin_convertvector((f32_narrow) bits, f64_vector);
}

SCALAR f64_vector
choose(f64_mask condition, f64_vector chosen, f64_vector otherwise)
{
	return (f64_vector) ((condition & (f64_mask) chosen) | (~condition & (f64_mask) otherwise));
}

/* Each comparison is false for NaN. The order of the choices matters. */
SCALAR f64_vector
bound_of_cosine(f64_vector cosine, f64_vector norm, const BoundTerms *terms)
{
	f64_vector key = 1 - cosine;
	f64_mask is_last = norm != norm;

	if (terms->metric == METRIC_COSINE)
		is_last |= norm == 0;
	else if (terms->metric == METRIC_INNER)
		key = -(norm * terms->norm * cosine);
	else
		key = (norm * norm + terms->norm * terms->norm) * (1 - terms->slack) -
			  2 * (norm * terms->norm * cosine);
	key = key - (f64_vector) ((f64_mask) key & INT64_MAX) * 0x1p-22 - FLT_MIN;
	key = choose(key > FLT_MAX, EVERY(FLT_MAX), key);
	key = choose((key >= -FLT_MAX) & (norm < NORM_WITHOUT_CODE), key, EVERY(-INFINITY));
	return choose(is_last, EVERY(INFINITY), key);
}

static BoundedRows
bound_rows(f32 *restrict out, const i32 *products, const RowSummaries *rows, bool is_fine,
		   const BoundTerms *terms, size_t first, size_t end)
{
	static const f64 lane_numbers[BOUND_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
	const bf16 *errors = is_fine ? rows->fine_errors : rows->coarse_errors;
	const f64 middle = terms->code_sum * (is_fine ? FINE_MIDDLE : COARSE_MIDDLE);
	f64_vector left = (f64) (end - first) - *(const f64_vector *) lane_numbers;
	f64_vector least = EVERY(INFINITY);
	f64_mask counts = {0};
	BoundedRows bounded = {INFINITY, 0};

	for (size_t i = first; i < end; i += LANES(f64), left -= LANES(f64))
	{
		f64_vector norm = *(const f64_vector *) (rows->norms + i);
		f64_vector cosine = terms->base +
							terms->along_weight * WIDENED(f32_narrow, rows->alongs + i) +
							terms->step_weight * WIDENED(f32_narrow, rows->steps + i) *
								(WIDENED(i32_narrow, products + i) - middle) +
							terms->error_weight * widened_bf16(errors + i) +
							terms->size_weight * widened_bf16(rows->sizes + i);
		f64_mask is_row = ~(norm < 0) & (left > 0);
		f64_vector key = choose(is_row, bound_of_cosine(cosine, norm, terms), EVERY(NAN));

		least = choose(key < least, key, least);
		counts -= is_row;
		*(f32_narrow *) (out + i - first) = __builtin_convertvector(key, f32_narrow);
	}
	for (size_t lane = 0; lane < LANES(f64); lane++)
	{
		bounded.least = LESSER(bounded.least, (f32) least[lane]);
		bounded.count += (u32) counts[lane];
	}
	return bounded;
}

const CodeKernels AT_LEVEL(codes) = {
	.largest_product = largest_product,
	.code_row = code_row,
	.split_codes = split_codes,
	.code_query = code_query,
	.product = quickest_product,
	.bound_rows = bound_rows,
};
