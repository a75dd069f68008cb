/* Rounding to decimal places where a plain multiplication by a power of ten is not accurate enough.
 */
#pragma once

#include "scalar/dtype.h"

/* For an exponent of at most 22. */
SCALAR f64
exact_power_of_ten(u32 exponent)
{
	static const f64 powers[] = {1e0,  1e1,	 1e2,  1e3,	 1e4,  1e5,	 1e6,  1e7,
								 1e8,  1e9,	 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
								 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

	return powers[exponent];
}

/* The sum high + low, which has about twice the digits of a float64. */
typedef struct DoubleDouble
{
	f64 high;
	f64 low;
} DoubleDouble;

SCALAR DoubleDouble
double_double_multiply(DoubleDouble a, DoubleDouble b)
{
	f64 high = a.high * b.high;
	DoubleDouble product = {high, fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high)};

	return product;
}

/* x * power, or with `divide` x / power. */
SCALAR DoubleDouble
double_double_scale(f64 x, DoubleDouble power, bool divide)
{
	DoubleDouble result = {x, 0};

	if (!divide)
		return double_double_multiply(result, power);
	result.high = x / power.high;
	result.low = (fma(-result.high, power.high, x) - result.high * power.low) / power.high;
	return result;
}

/* The float64 nearest to the multiple of 10^-digits that is nearest to x. */
SCALAR f64
round_decimal(f64 x, i32 digits)
{
	/* More places than this change no float64, and as many fewer leave only 0. */
	const i32 most_digits = 330;
	i32 places = LESSER(GREATER(digits, -most_digits), most_digits);
	DoubleDouble power = {1, 0};
	DoubleDouble factor = {5, 0};

	/* 10^n is 5^n * 2^n. The first cannot overflow, and scaling by the second is exact. */
	for (i32 left = places < 0 ? -places : places; left != 0; left >>= 1)
	{
		if ((left & 1) != 0)
			power = double_double_multiply(power, factor);
		factor = double_double_multiply(factor, factor);
	}

	DoubleDouble scaled = double_double_scale(ldexp(x, places), power, places < 0);

	/* The decimal places are closer together than the floats are, or x is not finite. */
	if (!(fabs(scaled.high) < 0x1p53))
		return x;

	f64 whole = rint(scaled.high);

	whole += rint((scaled.high - whole) + scaled.low);

	DoubleDouble rounded = double_double_scale(whole, power, places >= 0);
	f64 result = ldexp(rounded.high + rounded.low, -places);

	/* A subnormal result was rounded twice, so add back what that lost. */
	if (fabs(result) < DBL_MIN)
		result += ldexp((rounded.high - ldexp(result, places)) + rounded.low, -places);
	return copysign(result, x);
}
