/* A conversion loop for each pair of dtypes. */
#include "kernels/level.h"
#include "scalar/cast.h"

/*
 * Converts a leading part of the block with instructions that the compiler does not find, and
 * returns its length. It stops before any vector with a fault, which the plain loop then notes.
 */
SCALAR size_t
cast_in_hardware(void *out, DType to, const void *in, DType from, size_t count)
{
	size_t i = 0;

#ifdef __AVX2__
	const __m256 sign = _mm256_set1_ps(-0.0F);

	for (; from == DT_f16 && to == DT_f32 && i + 8 <= count; i += 8)
		_mm256_storeu_ps((f32 *) out + i,
						 _mm256_cvtph_ps(_mm_loadu_si128((const void *) ((const f16 *) in + i))));
	for (; from == DT_f32 && to == DT_f16 && i + 8 <= count; i += 8)
	{
		__m256 x = _mm256_loadu_ps((const f32 *) in + i);
		__m256 size = _mm256_andnot_ps(sign, x);

		if (_mm256_movemask_ps(
				_mm256_and_ps(_mm256_cmp_ps(size, _mm256_set1_ps(65520.0F), _CMP_GE_OQ),
							  _mm256_cmp_ps(size, _mm256_set1_ps(FLT_MAX), _CMP_LE_OQ))) != 0)
			break;
		_mm_storeu_si128((void *) ((f16 *) out + i), _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
	}
#endif
	return i;
}

#define LOOP(FROM, TO, ...)                                                            \
	static unsigned loop_##FROM##_##TO(void *out, const void *const *in, size_t count) \
	{                                                                                  \
		TO *result = out;                                                              \
		const FROM *source = in[0];                                                    \
		FROM##_bits faults = 0;                                                        \
		size_t done = cast_in_hardware(out, DT_##TO, source, DT_##FROM, count);        \
                                                                                       \
		INDEPENDENT                                                                    \
		for (size_t i = done; i < count; i++)                                          \
			result[i] = cast_##FROM##_##TO(source[i], &faults);                        \
		return (unsigned) faults;                                                      \
	}
DTYPE_PAIRS(LOOP)

#define ENTRY(FROM, TO, ...) [DT_##FROM][DT_##TO] = loop_##FROM##_##TO,
const CastKernels AT_LEVEL(casts) = {DTYPE_PAIRS(ENTRY)};
