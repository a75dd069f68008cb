/* A conversion loop for each pair of dtypes. */
#include "kernels/level.h"
#include "scalar/cast.h"

#ifdef __AVX2__
SCALAR __m256
magnitude_between(__m256 x, f32 low, f32 high)
{
	__m256 size = _mm256_andnot_ps(_mm256_set1_ps(-0.0F), x);

	return _mm256_and_ps(_mm256_cmp_ps(size, _mm256_set1_ps(low), _CMP_GE_OQ),
						 _mm256_cmp_ps(size, _mm256_set1_ps(high), _CMP_LE_OQ));
}

/* Converts eight elements, unless one of them may be out of range. */
SCALAR bool
cast_eight(void *out, DType to, const void *in, DType from, __m256 *lossy)
{
	if (from == DT_f16 && to == DT_f32)
		_mm256_storeu_ps(out, _mm256_cvtph_ps(_mm_loadu_si128(in)));
	else if (from == DT_f32 && to == DT_f16)
	{
		__m256 x = _mm256_loadu_ps(in);

		if (_mm256_movemask_ps(magnitude_between(x, 65520.0F, FLT_MAX)) != 0)
			return false;
		_mm_storeu_si128(out, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
	}
	else if (from == DT_f64 && to == DT_f32)
	{
		__m256 x = _mm256_set_m128(_mm256_cvtpd_ps(_mm256_loadu_pd((const f64 *) in + 4)),
								   _mm256_cvtpd_ps(_mm256_loadu_pd(in)));

		if (_mm256_movemask_ps(magnitude_between(x, INFINITY, INFINITY)) != 0)
			return false;
		_mm256_storeu_ps(out, x);
	}
	else if (from == DT_f32 && to == DT_i32)
	{
		/* What does not fit converts to the lowest integer. */
		__m256 x = _mm256_loadu_ps(in);
		__m256i whole = _mm256_cvttps_epi32(x);

		if (_mm256_movemask_epi8(_mm256_cmpeq_epi32(whole, _mm256_set1_epi32(INT32_MIN))) != 0)
			return false;
		*lossy = _mm256_or_ps(*lossy, _mm256_cmp_ps(_mm256_cvtepi32_ps(whole), x, _CMP_NEQ_UQ));
		_mm256_storeu_si256(out, whole);
	}
	else
		return false;
	return true;
}
#endif

/*
 * Converts a leading part of the block with instructions that the compiler does not find, and
 * returns its length. The plain loop does the rest.
 */
SCALAR size_t
cast_in_hardware(char *out, DType to, const char *in, DType from, size_t count, unsigned *faults)
{
	size_t i = 0;

#ifdef __AVX2__
	__m256 lossy = _mm256_setzero_ps();

	while (i + 8 <= count &&
		   cast_eight(out + i * dtype_size(to), to, in + i * dtype_size(from), from, &lossy))
		i += 8;
	NOTE_FAULT(_mm256_movemask_ps(lossy) != 0, FAULT_LOSSY);
#endif
	return i;
}

#define LOOP(FROM, TO, ...)                                                            \
	static unsigned loop_##FROM##_##TO(void *out, const void *const *in, size_t count) \
	{                                                                                  \
		TO *result = out;                                                              \
		const FROM *source = in[0];                                                    \
		FROM##_bits faults = 0;                                                        \
		unsigned early = 0;                                                            \
		size_t done = cast_in_hardware(out, DT_##TO, in[0], DT_##FROM, count, &early); \
                                                                                       \
		INDEPENDENT                                                                    \
		for (size_t i = done; i < count; i++)                                          \
			result[i] = cast_##FROM##_##TO(source[i], &faults);                        \
		return (unsigned) faults | early;                                              \
	}
DTYPE_PAIRS(LOOP)

#define ENTRY(FROM, TO, ...) [DT_##FROM][DT_##TO] = loop_##FROM##_##TO,
const CastKernels AT_LEVEL(casts) = {DTYPE_PAIRS(ENTRY)};
