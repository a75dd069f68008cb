/* Loops that add one row to running totals. No element depends on another. */
#include "kernels/accumulators.h"

#include "kernels/level.h"

/* What `x` does to one element's totals, which are at `p` and at multiples of `stride` from it. */
#define DEFINE_UPDATE(kind) SCALAR void update_##kind(f64 *p, size_t stride, f64 x, f64 share)

/* clang-format off */
DEFINE_UPDATE(sum) { *p += x; }
DEFINE_UPDATE(weighted) { *p += x * share; }
DEFINE_UPDATE(min) { *p = ((x < *p) | (x != x)) ? x : *p; }
DEFINE_UPDATE(max) { *p = ((x > *p) | (x != x)) ? x : *p; }
DEFINE_UPDATE(nanmin) { *p = ((x < *p) | (*p != *p)) ? x : *p; }
DEFINE_UPDATE(nanmax) { *p = ((x > *p) | (*p != *p)) ? x : *p; }
/* clang-format on */

DEFINE_UPDATE(nansum)
{
	p[0] += x == x ? x : 0;
	p[stride] += x == x ? 0 : 1;
}

/*
 * Welford's update, on differences from the first value. On the values themselves, the rounding of
 * a large mean would be an error in every deviation.
 */
DEFINE_UPDATE(moments)
{
	f64 deviation = (x - p[0]) - p[stride];
	f64 step = deviation * share;

	p[stride] += step;
	p[2 * stride] += deviation * (deviation - step);
}

DEFINE_UPDATE(nanmoments)
{
	f64 before = p[3 * stride];
	f64 origin = ((before == 0) & (x == x)) ? x : p[0];
	f64 deviation = (x - origin) - p[stride];
	f64 counted = x == x ? deviation : 0;
	f64 step = counted / (before + 1);

	p[0] = origin;
	p[stride] += step;
	p[2 * stride] += counted * (counted - step);
	p[3 * stride] = before + (x == x ? 1 : 0);
}

#define LOOP(T, kind)                                                                    \
	static void kind##_of_##T(f64 *planes, size_t stride, const void *row, size_t count, \
							  f64 share)                                                 \
	{                                                                                    \
		INDEPENDENT                                                                      \
		for (size_t i = 0; i < count; i++)                                               \
			update_##kind(planes + i, stride, ((const T *) row)[i], share);              \
	}
#define LOOPS(kind, planes) FOR_FLOATS(LOOP, kind)
TOTALS_TABLE(LOOPS)

static void
add_exactly(u64 *low, u64 *high, const u64 *row, size_t count, bool is_signed)
{
	u64 sign = is_signed ? 1 : 0;

	INDEPENDENT
	for (size_t i = 0; i < count; i++)
	{
		low[i] += row[i];
		high[i] += (low[i] < row[i] ? 1 : 0) - (row[i] >> 63 & sign);
	}
}

#define ENTRY(T, kind) .of_##T[TOTALS_##kind] = kind##_of_##T,
#define ENTRIES(kind, planes) FOR_FLOATS(ENTRY, kind)
const AccumulatorKernels AT_LEVEL(accumulators) = {.add_exactly = add_exactly,
												   TOTALS_TABLE(ENTRIES)};
