/* Widening 8-bit floats to float16. */
#include "core/formats/float8.h"

#include "scalar/half.h"

#include <math.h>

#define SIGN_BIT 0x80

static f32
finite_value(int byte, int mantissa_bits, int bias)
{
	int exponent = (byte & ~SIGN_BIT) >> mantissa_bits;
	int mantissa = byte & ((1 << mantissa_bits) - 1);
	int significand = exponent == 0 ? mantissa : mantissa + (1 << mantissa_bits);
	f32 magnitude = ldexpf((f32) significand, GREATER(exponent, 1) - bias - mantissa_bits);

	return (byte & SIGN_BIT) != 0 ? -magnitude : magnitude;
}

static f16
widen_one(Float8Format format, int byte)
{
	switch (format)
	{
		case FLOAT8_E4M3:
			return f16_round((byte & ~SIGN_BIT) == 0x7f ? NAN : finite_value(byte, 3, 7));
		case FLOAT8_E4M3FNUZ:
			return f16_round(byte == SIGN_BIT ? NAN : finite_value(byte, 3, 8));
		case FLOAT8_E5M2FNUZ:
			return f16_round(byte == SIGN_BIT ? NAN : finite_value(byte, 2, 16));
		default:
			return (f16) (byte << 8);
	}
}

bool
float8_widen(Context *cx, Float8Format format, const u8 *in, size_t count, f16 *out)
{
	f16 table[256];

	for (int byte = 0; byte < COUNT_OF(table); byte++)
		table[byte] = widen_one(format, byte);
	for (size_t i = 0; i < count; i++)
	{
		TRY(context_continue_at(cx, i));
		out[i] = table[in[i]];
	}
	return true;
}
