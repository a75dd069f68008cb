/* A 64-bit integer as the exact sum of two float64, for differences that lose nothing. */
#pragma once

#include "scalar/dtype.h"

typedef struct SplitInteger
{
	/* The float64 nearest to the integer. */
	f64 high;
	/* 0 if the integer's magnitude is at most 2^53. */
	f64 low;
} SplitInteger;

SCALAR f64
f64_of_bits(u64 bits)
{
	f64 value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/*
 * Only AVX-512 has a vector conversion from 64-bit integers. So each half of the integer is written
 * into the fraction of a power of two, which is then subtracted. That vectorises at every level.
 */
SCALAR SplitInteger
split_integer(u64 bits, bool is_signed)
{
	const u64 bits_of_2p84 = 0x4530000000000000;
	const u64 bits_of_2p52 = 0x4330000000000000;
	/* Flipping the sign bit adds 2^63 to a signed integer, which makes it an unsigned one. */
	u64 sign = is_signed ? 0x80000000 : 0;
	f64 offset = is_signed ? 0x1p84 + 0x1p63 : 0x1p84;
	f64 upper = f64_of_bits((bits >> 32) ^ (bits_of_2p84 | sign)) - offset;
	f64 lower = f64_of_bits((bits & UINT32_MAX) | bits_of_2p52) - 0x1p52;
	f64 nearest = upper + lower;
	SplitInteger split = {nearest, lower - (nearest - upper)};

	return split;
}
