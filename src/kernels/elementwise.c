/* A loop for each operation and dtype that the compiler can vectorise from its definition. */
#include "kernels/level.h"
#include "scalar/elementwise.h"

#define LOOP(R, A, B, T, name, arity)                                                 \
	static unsigned loop_##name##T(void *out, const void *const *in, size_t count)    \
	{                                                                                 \
		R *result = out;                                                              \
		const A *a = in[0];                                                           \
		const B *b = (arity) > 1 ? in[1] : NULL;                                      \
		const T *c = (arity) > 2 ? in[2] : NULL;                                      \
		const T *d = (arity) > 3 ? in[3] : NULL;                                      \
		T##_bits faults = 0;                                                          \
                                                                                      \
		INDEPENDENT                                                                   \
		for (size_t i = 0; i < count; i++)                                            \
			result[i] = name##T(a[i], (arity) > 1 ? b[i] : 0, (arity) > 2 ? c[i] : 0, \
								(arity) > 3 ? d[i] : 0, &faults);                     \
		return (unsigned) faults;                                                     \
	}
#define LOOP_FOR_DTYPE(T, name, arity, rule) SIGNATURE_##rule(LOOP, T, name, arity)
#define LOOPS(name, arity, rule, dtypes, ...) FOR_##dtypes(LOOP_FOR_DTYPE, name##_, arity, rule)
OPERATION_TABLE(LOOPS)

#define ENTRY(T, code, name) [code][DT_##T] = loop_##name##T,
#define ENTRIES(name, arity, rule, dtypes, ...) FOR_##dtypes(ENTRY, OP_##name, name##_)
const OperationKernels AT_LEVEL(elementwise) = {OPERATION_TABLE(ENTRIES)};
