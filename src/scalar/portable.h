/* What lets one definition compile both as C and as CUDA. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "tensor needs a 64-bit little-endian processor"
#endif

/* Older C libraries make a function call of each of these. */
#ifndef __cplusplus
#undef isnan
#undef isinf
#undef isfinite
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#endif

#ifdef __CUDACC__
#define SCALAR static __host__ __device__ __forceinline__
#else
#define SCALAR static inline __attribute__((always_inline, unused))
#endif

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) ((int) (sizeof(array) / sizeof((array)[0])))

/*
 * What can go wrong with one element. A definition always yields a value and notes its faults
 * without branching, so that loops vectorise; the executor decides which faults are errors.
 */
enum
{
	FAULT_RANGE = 1,   /* too large for the dtype */
	FAULT_LOSSY = 2,   /* a fraction, or a boolean's magnitude, was dropped */
	FAULT_NAN = 4,	   /* NaN went to an integer */
	FAULT_DIVISION = 8 /* integer division by zero */
};

#define NOTE_FAULT(condition, fault) (*faults |= (condition) ? (fault) : 0)
