/* Vectors times a matrix of weights; see products.h. */
#include "kernels/products.h"

#include "kernels/level.h"
#include "kernels/cache_line.h"

#define FUSED_f32 fmaf
#define FUSED_f64 fma

/* A small matrix with fewer outputs than this, and no more depth, is not packed into panels. */
#define NARROW_OUTPUTS 16
#define NARROW_DEPTH 32

/*
 * For transposing, a vector is seen as pieces of 16 bytes. load_pieces() fills them from addresses
 * `step` bytes apart, and INTERLEAVE mixes the low or the high halves of two vectors' pieces.
 */
#if defined(__AVX512F__)
#define MULTIPLY_ADD_f32 _mm512_fmadd_ps
#define MULTIPLY_ADD_f64 _mm512_fmadd_pd
#define INTERLEAVE(half, T, a, b) JOIN(_mm512_unpack##half, SUFFIX_##T)(a, b)

SCALAR f32_vector
load_pieces(const char *at, size_t step)
{
	__m512 pieces = _mm512_castps128_ps512(_mm_loadu_ps((const f32 *) at));

	pieces = _mm512_insertf32x4(pieces, _mm_loadu_ps((const f32 *) (at + step)), 1);
	pieces = _mm512_insertf32x4(pieces, _mm_loadu_ps((const f32 *) (at + 2 * step)), 2);
	return _mm512_insertf32x4(pieces, _mm_loadu_ps((const f32 *) (at + 3 * step)), 3);
}
#elif defined(__AVX2__)
#define MULTIPLY_ADD_f32 _mm256_fmadd_ps
#define MULTIPLY_ADD_f64 _mm256_fmadd_pd
#define INTERLEAVE(half, T, a, b) JOIN(_mm256_unpack##half, SUFFIX_##T)(a, b)

SCALAR f32_vector
load_pieces(const char *at, size_t step)
{
	return _mm256_loadu2_m128((const f32 *) (at + step), (const f32 *) at);
}
#elif defined(LEVEL_NEON)
#define MULTIPLY_ADD_f32(a, b, sum) vfmaq_f32(sum, a, b)
#define MULTIPLY_ADD_f64(a, b, sum) vfmaq_f64(sum, a, b)
#define INTERLEAVE(half, T, a, b) JOIN(ZIP_##half, T)(a, b)
#define ZIP_lo vzip1q_
#define ZIP_hi vzip2q_

SCALAR f32_vector
load_pieces(const char *at, size_t step)
{
	return *(const f32_vector *) at;
}
#else
/* The C library's fma() is exact on a processor without the instruction too. */
#define MULTIPLY_ADD_BY_LANE(T)                                                    \
	SCALAR T##_vector MULTIPLY_ADD_##T(T##_vector a, T##_vector b, T##_vector sum) \
	{                                                                              \
		for (size_t lane = 0; lane < LANES(T); lane++)                             \
			sum[lane] = FUSED_##T(a[lane], b[lane], sum[lane]);                    \
		return sum;                                                                \
	}
MULTIPLY_ADD_BY_LANE(f32)
MULTIPLY_ADD_BY_LANE(f64)
#endif

#define SUFFIX_f32 _ps
#define SUFFIX_f64 _pd

#ifdef INTERLEAVE
/* Transposes the square that each piece of the vectors makes with the same piece of the others. */
SCALAR void
transpose_pieces_f64(f64_vector *square)
{
	f64_vector low = INTERLEAVE(lo, f64, square[0], square[1]);

	square[1] = INTERLEAVE(hi, f64, square[0], square[1]);
	square[0] = low;
}

SCALAR void
transpose_pieces_f32(f32_vector *square)
{
	f64_vector low[] = {(f64_vector) INTERLEAVE(lo, f32, square[0], square[1]),
						(f64_vector) INTERLEAVE(lo, f32, square[2], square[3])};
	f64_vector high[] = {(f64_vector) INTERLEAVE(hi, f32, square[0], square[1]),
						 (f64_vector) INTERLEAVE(hi, f32, square[2], square[3])};

	transpose_pieces_f64(low);
	transpose_pieces_f64(high);
	square[0] = (f32_vector) low[0];
	square[1] = (f32_vector) low[1];
	square[2] = (f32_vector) high[0];
	square[3] = (f32_vector) high[1];
}
#endif

#define PANEL_VECTORS 2
/* The sums of this many rows by one panel fit in sixteen registers, beside their operands. */
#define TILE_ROWS 6
/* One row needs this many panels for enough independent sums to hide the latency of an FMA. */
#define TILE_PANELS 4
/* Weights that have to be packed on the way go through a buffer that fits the L1 cache. */
#define STRIP_BYTES 16384
/* A dot product has as many chains as this has elements, whatever the width of a vector. */
#define DOT_BYTES 64
#define DOT_VECTORS (DOT_BYTES / VECTOR_BYTES)
#define DOT_OUTPUTS 4

#define T f32
#include "kernels/product_loops.h"
#undef T
#define T f64
#include "kernels/product_loops.h"

extern const struct FittingKernels AT_LEVEL(fitting);

#define BY_DTYPE(name) .name = {[DT_f32] = name##_f32, [DT_f64] = name##_f64}
const ProductKernels AT_LEVEL(products) = {
	.panel_bytes = PANEL_VECTORS * VECTOR_BYTES,
	BY_DTYPE(pack),
	BY_DTYPE(chain_packed),
	BY_DTYPE(chain),
	BY_DTYPE(dot),
	.fitting = &AT_LEVEL(fitting),
};
