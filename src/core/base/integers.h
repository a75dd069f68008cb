/* Arithmetic on 64-bit integers that rounds once, at the end, and not as each is read. */
#pragma once

#include "core/base/dtype.h"

/* float64 holds every integer of this magnitude or less. */
#define MAX_EXACT_INTEGER 0x1p53

static inline bool
dtype_exceeds_f64(DType dtype)
{
	return dtype == DT_i64 || dtype == DT_u64;
}

/* For an element of int64 or uint64. */
static inline __int128
integer_value(DType dtype, Element element)
{
	return dtype == DT_u64 ? (__int128) element.as_u64 : (__int128) element.as_i64;
}

/* The quotient rounded toward minus infinity. The divisor must be positive. */
static inline __int128
floor_quotient(__int128 dividend, __int128 divisor)
{
	return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

/* The float64 nearest to total / count. */
static inline f64
integer_mean(__int128 total, u64 count)
{
	unsigned __int128 magnitude =
		total < 0 ? 0 - (unsigned __int128) total : (unsigned __int128) total;

	if (magnitude <= (u64) MAX_EXACT_INTEGER || count == 0)
		return (f64) (i64) total / (f64) count;

	/* Shift so that the quotient has over 64 bits. Its last bit then stands for any remainder. */
	u64 high = (u64) (magnitude >> 64);
	int shift = high != 0 ? __builtin_clzll(high) : 64 + __builtin_clzll((u64) magnitude);
	unsigned __int128 dividend = magnitude << shift;
	f64 mean = ldexp((f64) (dividend / count | (dividend % count != 0)), -shift);

	return total < 0 ? -mean : mean;
}
