/* The loops of the fast Fourier transform; see fourier.h. */
#include "kernels/fourier.h"

#include "kernels/level.h"

/* The lanes to pick for interleaving two vectors of `n` lanes, from lane `i` of each on. */
#define ZIP_2(i, n) (i), (i) + (n)
#define ZIP_4(i, n) ZIP_2(i, n), ZIP_2((i) + 1, n)
#define ZIP_8(i, n) ZIP_4(i, n), ZIP_4((i) + 2, n)
#define ZIP_16(i, n) ZIP_8(i, n), ZIP_8((i) + 4, n)

#if VECTOR_BYTES == 64
#define ZIP_f32(half) ZIP_16(8 * (half), 16)
#define ZIP_f64(half) ZIP_8(4 * (half), 8)
#elif VECTOR_BYTES == 32
#define ZIP_f32(half) ZIP_8(4 * (half), 8)
#define ZIP_f64(half) ZIP_4(2 * (half), 4)
#else
#define ZIP_f32(half) ZIP_4(2 * (half), 4)
#define ZIP_f64(half) ZIP_2(half, 2)
#endif

#ifdef __clang__
#define ZIP(T, half, a, b) __builtin_shufflevector(a, b, JOIN(ZIP_, T)(half))
#else
#define ZIP(T, half, a, b) __builtin_shuffle(a, b, (JOIN(T, _mask)){JOIN(ZIP_, T)(half)})
#endif

#define T f32
#include "kernels/fourier_loops.h"
#undef T
#define T f64
#include "kernels/fourier_loops.h"

const FourierKernels AT_LEVEL(fourier) = {{[DT_f32] = &loops_f32, [DT_f64] = &loops_f64}};
