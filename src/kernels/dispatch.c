/* Chooses among the instruction sets that were built in. */
#include "kernels/kernels.h"

static bool
always(void)
{
	return true;
}

#if defined(SCALAR_ONLY)
#define LEVELS(X) X(scalar, always)
#elif defined(__x86_64__)
#include <cpuid.h>

static bool
has_avx2(void)
{
	unsigned eax = 0;
	unsigned ebx = 0;
	unsigned ecx = 0;
	unsigned edx = 0;

	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
		   __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C) != 0;
}

static bool
has_avx512(void)
{
	return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
		   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

#define LEVELS(X) X(scalar, always) X(avx2, has_avx2) X(avx512, has_avx512)
#elif defined(__aarch64__)
#define LEVELS(X) X(scalar, always) X(neon, always)
#else
#define LEVELS(X) X(scalar, always)
#endif

#define DECLARE_GROUP(type, name, level) extern const type name##_at_##level;
#define DECLARE_LEVEL(level, supported) KERNEL_GROUPS(DECLARE_GROUP, level)
LEVELS(DECLARE_LEVEL)

#define GROUP_ADDRESS(type, name, level) &name##_at_##level,
#define LEVEL_ROW(level, supported) {#level, supported, KERNEL_GROUPS(GROUP_ADDRESS, level)},
static const Kernels levels[] = {LEVELS(LEVEL_ROW)};

const Kernels *
kernels_level(int index)
{
	return index < COUNT_OF(levels) && levels[index].supported() ? &levels[index] : NULL;
}

const Kernels *
kernels_best(void)
{
	int best = 0;

	while (kernels_level(best + 1) != NULL)
		best++;
	return &levels[best];
}
