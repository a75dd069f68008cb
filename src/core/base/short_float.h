/*
 * The shortest digits of a float32 of everyday size, which are those of the host's printer. That
 * serves every exponent, and so needs wide tables and removes digits one at a time. Between 2^-13
 * and 2^19 all fits in 64 bits, and the digits come out eight at a time.
 */
#pragma once

#include "scalar/half.h"

/* Eight decimal digits, one to a byte, the first in the lowest. */
SCALAR u64
spread_digits(u64 value)
{
	u64 high = value / 10000;
	u64 fours = high | (value - high * 10000) << 32;
	u64 hundreds = (fours * 10486 >> 20) & 0x7f0000007f;
	u64 twos = hundreds | (fours - hundreds * 100) << 16;
	u64 tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return tens | (twos - tens * 10) << 8;
}

#define ASCII_ZEROS 0x3030303030303030

/* Below a power of two the floats are closer together than above it, which is left to the host. */
SCALAR bool
is_short_float(f32 value)
{
	u32 magnitude = bits_of_f32(value) & 0x7fffffff;

	return magnitude - bits_of_f32(0x1p-13F) < bits_of_f32(0x1p19F) - bits_of_f32(0x1p-13F) &&
		   (magnitude & 0x7fffff) != 0;
}

/* With a point and at least one digit after it. Writes to 24 bytes, and returns where it ends. */
SCALAR char *
print_short_float(f32 value, char *out)
{
	static const u64 powers[] = {1,			10,			100,		 1000,
								 10000,		100000,		1000000,	 10000000,
								 100000000, 1000000000, 10000000000, 100000000000};
	u32 bits = bits_of_f32(value);
	u64 significand = (bits & 0x7fffff) | 0x800000;
	u32 shift = 150 - (bits >> 23 & 0xff);

	/*
	 * Counted in this many decimal places, the numbers that read back as the value span more than 1
	 * and less than 10, and neither end is whole. So at most one is a multiple of 10, and then it
	 * is the shortest. Otherwise the nearest whole number is.
	 */
	u32 places = (shift * 1233 >> 12) + 1;
	u64 unit = powers[places];
	u64 exact = significand * unit;
	u64 rounder = ((exact + unit / 2) >> shift) / 10 * 10;
	u64 nearest = (exact + ((u64) 1 << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift;
	u64 use_rounder = 0 - (u64) (rounder > (exact - unit / 2) >> shift);
	u64 whole = significand >> shift;
	u64 fraction = ((rounder & use_rounder) | (nearest & ~use_rounder)) - whole * unit;

	*out = '-';
	out += bits >> 31;
	if (whole < 10)
		*out++ = (char) ('0' + whole);
	else
	{
		u64 digits = spread_digits(whole);
		int leading_zeros = __builtin_ctzll(digits) / 8;

		memcpy(out, &(u64){digits >> 8 * leading_zeros | ASCII_ZEROS}, 8);
		out += 8 - leading_zeros;
	}
	*out++ = '.';

	/* There are at most eleven places. */
	u64 eleven = fraction * powers[11 - places];
	u64 first = spread_digits(eleven / 1000);
	u32 rest = (u32) (eleven % 1000);
	u32 last = rest / 100 | (rest / 10 - rest / 100 * 10) << 8 | (rest % 10) << 16;
	u64 has_last = 0 - (u64) (last != 0);

	memcpy(out, &(u64){first | ASCII_ZEROS}, 8);
	memcpy(out + 8, &(u64){last | ASCII_ZEROS}, 8);
	return out + 8 + (has_last & 8) - __builtin_clzll(last | (first & ~has_last) | 1) / 8;
}
