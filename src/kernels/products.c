/*
 * Matrix-vector products for sizes at which a call into BLAS costs more than it saves. Like BLAS,
 * these use FMA and sum in an order that depends on the level. Within a level, a sum is the same
 * however many others are computed beside it.
 */
#include "kernels/level.h"
#include "kernels/prefetch.h"

#if defined(__AVX512F__)
#define ADD_PRODUCT_f32(sum, a, b) _mm512_fmadd_ps(a, b, sum)
#define ADD_PRODUCT_f64(sum, a, b) _mm512_fmadd_pd(a, b, sum)
#elif defined(__AVX2__)
#define ADD_PRODUCT_f32(sum, a, b) _mm256_fmadd_ps(a, b, sum)
#define ADD_PRODUCT_f64(sum, a, b) _mm256_fmadd_pd(a, b, sum)
#elif defined(LEVEL_NEON)
#define ADD_PRODUCT_f32(sum, a, b) vfmaq_f32(sum, a, b)
#define ADD_PRODUCT_f64(sum, a, b) vfmaq_f64(sum, a, b)
#else
#define ADD_PRODUCT_f32(sum, a, b) ((sum) + (a) * (b))
#define ADD_PRODUCT_f64 ADD_PRODUCT_f32
#endif

typedef u64 u64_pair __attribute__((vector_size(16)));

#define T f32
#include "kernels/product_loops.h"
#undef T
#define T f64
#include "kernels/product_loops.h"

const ProductKernels AT_LEVEL(products) = {
	.dot_rows = {[DT_f32] = dot_rows_f32, [DT_f64] = dot_rows_f64},
	.dot_batch = {[DT_f32] = dot_batch_f32, [DT_f64] = dot_batch_f64},
	.weigh_rows = {[DT_f32] = weigh_rows_f32, [DT_f64] = weigh_rows_f64},
};
