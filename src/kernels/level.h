/* For the files that are built once for each level, with LEVEL set to its name. */
#pragma once

#include "kernels/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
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

/* The name under which a file exports its group of kernels. */
#define AT_LEVEL(name) JOIN(name##_at_, LEVEL)

/* Precedes a loop whose output is either apart from its inputs or exactly one of them. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
