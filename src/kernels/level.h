/* For the files that are built once for each level, with LEVEL set to its name. */
#pragma once

#include "kernels/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(LEVEL_NEON)
#include <arm_neon.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

/* These may be loaded from and stored to any address. */
typedef f32 f32_vector __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef f64 f64_vector __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef i32 f32_mask __attribute__((vector_size(VECTOR_BYTES)));
typedef i64 f64_mask __attribute__((vector_size(VECTOR_BYTES)));

#define LANES(T) (VECTOR_BYTES / sizeof(T))

/* Whether a comparison of vectors held in any lane. Not defined at a level without vectors. */
#if defined(__AVX512F__)
#define ANY_SET(mask) (_mm512_test_epi32_mask((__m512i) (mask), (__m512i) (mask)) != 0)
#elif defined(__AVX2__)
#define ANY_SET(mask) (_mm256_movemask_epi8((__m256i) (mask)) != 0)
#elif defined(__x86_64__)
#define ANY_SET(mask) (_mm_movemask_epi8((__m128i) (mask)) != 0)
#elif defined(LEVEL_NEON)
#define ANY_SET(mask) (vmaxvq_u32((uint32x4_t) (mask)) != 0)
#endif

/* The name under which a file exports its group of kernels. */
#define AT_LEVEL(name) JOIN(name##_at_, LEVEL)

/* Precedes a loop whose output is either apart from its inputs or exactly one of them. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#define PRAGMA(words) _Pragma(#words)

/*
 * Precedes a loop whose count is a constant only once it is inlined. GCC unrolls up to `most`
 * turns. Given a number, Clang would unroll before inlining, and then keep arrays in memory.
 */
#ifdef __clang__
#define UNROLL_ALL(most) PRAGMA(clang loop unroll(full))
#else
#define UNROLL_ALL(most) PRAGMA(GCC unroll most)
#endif
