/* Widening and rounding for the floating dtypes, the two 16-bit ones above all. */
#pragma once

#include "scalar/dtype.h"

SCALAR uint32_t
bits_of_f32(f32 x)
{
	uint32_t bits;

	memcpy(&bits, &x, sizeof(bits));
	return bits;
}

SCALAR f32
f32_of_bits(uint32_t bits)
{
	f32 x;

	memcpy(&x, &bits, sizeof(x));
	return x;
}

SCALAR f32
f16_widen(f16 x)
{
	uint32_t magnitude = x & 0x7fffU;
	uint32_t normal = (magnitude << 13) + ((127U - 15) << 23);
	uint32_t special = (magnitude << 13) | 0x7f800000U | (magnitude > 0x7c00 ? 0x400000U : 0);
	uint32_t subnormal = bits_of_f32((f32) (int32_t) magnitude * 0x1p-24F);
	uint32_t bits = magnitude >= 0x7c00 ? special : magnitude < 0x400 ? subnormal : normal;

	return f32_of_bits(bits | (x & 0x8000U) << 16);
}

SCALAR f16
f16_round(f32 x)
{
	uint32_t magnitude = bits_of_f32(x) & 0x7fffffffU;
	uint32_t normal = (magnitude - ((127U - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
	/* The last place of a float near 0.5 is float16's smallest step, so the sum rounds for us. */
	uint32_t subnormal = bits_of_f32(f32_of_bits(magnitude) + 0.5F) - bits_of_f32(0.5F);
	uint32_t nan = 0x7e00U | (magnitude >> 13 & 0x3ff);
	uint32_t bits = magnitude < bits_of_f32(0x1p-14F) ? subnormal : LESSER(normal, 0x7c00U);

	return (f16) ((magnitude > 0x7f800000U ? nan : bits) | (bits_of_f32(x) >> 16 & 0x8000));
}

SCALAR f32
bf16_widen(bf16 x)
{
	return f32_of_bits((uint32_t) x << 16);
}

SCALAR bf16
bf16_round(f32 x)
{
	uint32_t bits = bits_of_f32(x);

	return (bf16) ((x != x ? bits | 0x400000U : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/*
 * Rounding twice to nearest can land on the wrong side of a tie. These keep "inexact" in the last
 * bit instead (rounding to odd), so that a second rounding to 16 bits is the correct one.
 */
SCALAR f32
f32_sticky(f64 x)
{
	f32 nearest = (f32) x;
	uint32_t truncated = bits_of_f32(nearest) - (fabs((f64) nearest) > fabs(x) ? 1 : 0);

	return f32_of_bits(truncated | ((f64) nearest != x ? 1 : 0));
}

SCALAR u64
u64_sticky(u64 x)
{
	return (x & ~(u64) 0x7ff) | ((x & 0x7ff) != 0 ? 0x800 : 0);
}

#define WIDEN_AS_IS(T, unused) \
	SCALAR T T##_widen(T x)    \
	{                          \
		return x;              \
	}
FOR_NUMBERS(WIDEN_AS_IS, )
WIDEN_AS_IS(b8, )
