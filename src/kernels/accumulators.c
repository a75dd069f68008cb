/* Loops that add one row to running totals. No element depends on another. */
#include "kernels/accumulators.h"

#include "kernels/level.h"
#include "scalar/split_integer.h"

/*
 * What `x` does to one element's totals, which are at `p` and at multiples of `stride` from it.
 * `rest` is the part of a 64-bit integer that `x` cannot hold.
 */
#define DEFINE_UPDATE(kind) \
	SCALAR void update_##kind(f64 *p, size_t stride, f64 x, f64 rest, f64 share)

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
	f64 deviation = ((x - p[0]) + rest) - p[stride];
	f64 step = deviation * share;

	p[stride] += step;
	p[2 * stride] += deviation * (deviation - step);
}

DEFINE_UPDATE(nanmoments)
{
	f64 before = p[3 * stride];
	f64 origin = ((before == 0) & (x == x)) ? x : p[0];
	f64 deviation = ((x - origin) + rest) - p[stride];
	f64 counted = x == x ? deviation : 0;
	f64 step = counted / (before + 1);

	p[0] = origin;
	p[stride] += step;
	p[2 * stride] += counted * (counted - step);
	p[3 * stride] = before + (x == x ? 1 : 0);
}

/* Adding a `rest` of -0 changes no value, so the compiler leaves the addition out. */
#define LOOP(T, kind)                                                                    \
	static void kind##_of_##T(f64 *planes, size_t stride, const void *row, size_t count, \
							  f64 share)                                                 \
	{                                                                                    \
		INDEPENDENT                                                                      \
		for (size_t i = 0; i < count; i++)                                               \
			update_##kind(planes + i, stride, ((const T *) row)[i], -0.0, share);        \
	}
#define LOOPS(kind, planes) FOR_FLOATS(LOOP, kind)
TOTALS_TABLE(LOOPS)

#define INTEGER_LOOP(T, kind)                                                            \
	static void kind##_of_##T(f64 *planes, size_t stride, const void *row, size_t count, \
							  f64 share)                                                 \
	{                                                                                    \
		INDEPENDENT                                                                      \
		for (size_t i = 0; i < count; i++)                                               \
		{                                                                                \
			SplitInteger x = split_integer(((const u64 *) row)[i], DT_##T == DT_i64);    \
                                                                                         \
			update_##kind(planes + i, stride, x.high, x.low, share);                     \
		}                                                                                \
	}
#define FOR_INTEGER_MOMENTS(X) X(i64, moments) X(u64, moments) X(i64, nanmoments) X(u64, nanmoments)
FOR_INTEGER_MOMENTS(INTEGER_LOOP)

SCALAR bool
any_outside(const f64 *values, size_t count, SafeRange range)
{
	bool any = false;
	size_t i = 0;

#ifdef ANY_SET
	f64_mask found = {0};

	for (; i + LANES(f64) <= count; i += LANES(f64))
	{
		f64_mask magnitude = INT64_MAX & (f64_mask) * (const f64_vector *) (values + i);

		/* Taking 1 from its bits gives the float before a magnitude, and turns 0 into NaN. */
		found |= ((f64_vector) magnitude > range.high) | ((f64_vector) (magnitude - 1) < range.low);
	}
	any = ANY_SET(found);
#endif
	for (; i < count; i++)
		any |= fabs(values[i]) > range.high || (fabs(values[i]) <= range.low && values[i] != 0);
	return any;
}

/*
 * Testing a piece just before it is added lets the arithmetic overlap the wait for the next piece.
 * Every level has the same pieces, so that every level stops at the same place.
 */
#define PIECE 32
#define GUARDED_LOOP(kind)                                                                 \
	static size_t guarded_##kind(f64 *planes, size_t stride, const f64 *row, size_t count, \
								 f64 share, SafeRange range)                               \
	{                                                                                      \
		size_t done = 0;                                                                   \
                                                                                           \
		for (; done + PIECE <= count; done += PIECE)                                       \
		{                                                                                  \
			if (any_outside(row + done, PIECE, range))                                     \
				return done;                                                               \
			INDEPENDENT                                                                    \
			for (size_t i = 0; i < PIECE; i++)                                             \
				update_##kind(planes + done + i, stride, row[done + i], -0.0, share);      \
		}                                                                                  \
		if (any_outside(row + done, count - done, range))                                  \
			return done;                                                                   \
		kind##_of_f64(planes + done, stride, row + done, count - done, share);             \
		return count;                                                                      \
	}
#define FOR_GUARDED(X) X(sum) X(nansum) X(weighted) X(moments) X(nanmoments)
FOR_GUARDED(GUARDED_LOOP)

static void
add_rounded_parts(f64 *values, const u64 *row, size_t count, bool is_signed)
{
	INDEPENDENT
	for (size_t i = 0; i < count; i++)
		values[i] += split_integer(row[i], is_signed).low;
}

/* Knuth's TwoSum: what `sum`, the float nearest to a + b, lacks. */
SCALAR f64
error_of_sum(f64 a, f64 b, f64 sum)
{
	f64 part_of_b = sum - a;

	return (a - (sum - part_of_b)) + (b - part_of_b);
}

static void
add_compensated(f64 *totals, f64 *remainders, const f64 *highs, const f64 *lows, size_t count,
				f64 weight)
{
	INDEPENDENT
	for (size_t i = 0; i < count; i++)
	{
		f64 product = highs[i] * weight;
		f64 sum = totals[i] + product;
		f64 lost = remainders[i] + error_of_sum(totals[i], product, sum) +
				   (fma(highs[i], weight, -product) + lows[i] * weight);
		f64 total = sum + lost;
		f64 remainder = error_of_sum(sum, lost, total);

		/* An infinite sum makes `lost` NaN, and must stay infinite. */
		totals[i] = lost == lost ? total : sum;
		remainders[i] = lost == lost ? remainder : 0;
	}
}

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
#define GUARDED_ENTRY(kind) .guarded[TOTALS_##kind] = guarded_##kind,
const AccumulatorKernels AT_LEVEL(accumulators) = {.add_exactly = add_exactly,
												   .add_compensated = add_compensated,
												   .any_outside = any_outside,
												   .add_rounded_parts = add_rounded_parts,
												   TOTALS_TABLE(ENTRIES) FOR_INTEGER_MOMENTS(ENTRY)
													   FOR_GUARDED(GUARDED_ENTRY)};
