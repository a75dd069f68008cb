/* Transcendental loops, on SLEEF's `cinz` functions, which give the same bits at every width. */
#include "kernels/level.h"

#include <sleef.h>

#if SLEEF_VERSION_MAJOR >= 4
#error "tensor needs SLEEF 3: SLEEF 4 lacks the cinz functions, whose bits are the same on any CPU"
#endif

#if defined(__AVX512F__)
#define SLEEF_f32(name, ulp) Sleef_cinz_##name##f16_##ulp##avx512fnofma
#define SLEEF_f64(name, ulp) Sleef_cinz_##name##d8_##ulp##avx512fnofma
#elif defined(__AVX2__)
#define SLEEF_f32(name, ulp) Sleef_cinz_##name##f8_##ulp##avx
#define SLEEF_f64(name, ulp) Sleef_cinz_##name##d4_##ulp##avx
#elif defined(__x86_64__)
#define SLEEF_f32(name, ulp) Sleef_cinz_##name##f4_##ulp##sse2
#define SLEEF_f64(name, ulp) Sleef_cinz_##name##d2_##ulp##sse2
#elif defined(LEVEL_NEON)
#define SLEEF_f32(name, ulp) Sleef_cinz_##name##f4_##ulp##advsimdnofma
#define SLEEF_f64(name, ulp) Sleef_cinz_##name##d2_##ulp##advsimdnofma
#endif

#ifdef ANY_SET
#define V JOIN(T, _vector)
#define MASK JOIN(T, _mask)
#define SPLAT(x) ((T) (x) - (V){0})
#define PICK(mask, x, y) ((V) (((MASK) (mask) & (MASK) (x)) | (~(MASK) (mask) & (MASK) (y))))
#define ANY(mask) ANY_SET(mask)
#else
#define SLEEF_f32(name, ulp) Sleef_cinz_##name##f1_##ulp##purec
#define SLEEF_f64(name, ulp) Sleef_cinz_##name##d1_##ulp##purec
#define V T
#define SPLAT(x) ((T) (x))
#define PICK(mask, x, y) ((mask) ? (x) : (y))
#define ANY(mask) (mask)
#endif
#define LIB(name, ulp) JOIN(SLEEF_, T)(name, ulp)

#define LOOP(name, arity)                                                                       \
	static unsigned JOIN(loop_##name, T)(void *out, const void *const *in, size_t count)        \
	{                                                                                           \
		const size_t lanes = sizeof(V) / sizeof(T);                                             \
		const T *a = in[0];                                                                     \
		const T *b = in[(arity) -1];                                                            \
		size_t i = 0;                                                                           \
                                                                                                \
		for (; i + lanes <= count; i += lanes)                                                  \
			*(V *) ((T *) out + i) = JOIN(name, T)(*(const V *) (a + i), *(const V *) (b + i)); \
		if (i < count)                                                                          \
		{                                                                                       \
			V x = SPLAT(a[i]);                                                                  \
			V y = SPLAT(b[i]);                                                                  \
                                                                                                \
			memcpy(&x, a + i, (count - i) * sizeof(T));                                         \
			memcpy(&y, b + i, (count - i) * sizeof(T));                                         \
			x = JOIN(name, T)(x, y);                                                            \
			memcpy((T *) out + i, &x, (count - i) * sizeof(T));                                 \
		}                                                                                       \
		return 0;                                                                               \
	}
#define LOOPS(name, arity, rule, dtypes, ...) IF_MATHS_##dtypes(LOOP, name##_, arity)

#define T f32
#include "scalar/maths_ops.h"
OPERATION_TABLE(LOOPS)
#undef T
#define T f64
#include "scalar/maths_ops.h"
OPERATION_TABLE(LOOPS)
#undef T

#define ENTRY(code, name) [code] = {[DT_f32] = loop_##name##f32, [DT_f64] = loop_##name##f64},
#define ENTRIES(name, arity, rule, dtypes, ...) IF_MATHS_##dtypes(ENTRY, OP_##name, name##_)
const OperationKernels AT_LEVEL(maths) = {OPERATION_TABLE(ENTRIES)};
