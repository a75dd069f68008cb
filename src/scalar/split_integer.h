/* A 64-bit integer as the exact sum of two float64, for differences that lose nothing. */
#pragma once

#include "scalar/dtype.h"

typedef struct SplitInteger
{
	f64 high;
	/* 0 if the integer's magnitude is below 2^53. */
	f64 low;
} SplitInteger;

SCALAR SplitInteger
split_integer(u64 bits, bool is_signed)
{
	const u64 limit = (u64) 1 << 53;
	bool fits = is_signed ? bits + limit < 2 * limit : bits < limit;
	u64 low = fits ? 0 : bits & 0x7ff;
	SplitInteger split = {is_signed ? (f64) (i64) (bits - low) : (f64) (bits - low),
						  (f64) (i32) low};

	return split;
}
