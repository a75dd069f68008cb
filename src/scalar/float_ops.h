/* Float operations whose result IEEE 754 fixes. A template over T and LIBM; see elementwise.h. */

/* clang-format off */
DEFINE(add) { return a + b; }
DEFINE(subtract) { return a - b; }
DEFINE(multiply) { return a * b; }
DEFINE(divide) { return a / b; }
DEFINE(negative) { return -a; }
DEFINE(abs) { return LIBM(fabs)(a); }
DEFINE(sqrt) { return LIBM(sqrt)(a); }
DEFINE(floor) { return LIBM(floor)(a); }
DEFINE(ceil) { return LIBM(ceil)(a); }
DEFINE(trunc) { return LIBM(trunc)(a); }
DEFINE(round) { return LIBM(rint)(a); }
DEFINE(fmod) { return LIBM(fmod)(a, b); }
/* clang-format on */

#include "scalar/ordered_ops.h"

DEFINE(remainder)
{
	T rest = LIBM(fmod)(a, b);

	if (rest == 0)
		return LIBM(copysign)((T) 0, b);
	return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Derived from the exact remainder: floor(a / b) is one too high when the quotient rounds up. */
DEFINE(floor_divide)
{
	if (b == 0)
		return a / b;

	T rest = LIBM(fmod)(a, b);
	T quotient = (a - rest) / b - (T) (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
	T whole = LIBM(floor)(quotient);

	if (quotient == 0)
		return LIBM(copysign)((T) 0, a / b);
	return quotient - whole > (T) 0.5 ? whole + 1 : whole;
}

DEFINE_AS(T, T, i32, around_)
{
	f64 power = 1;
	f64 factor = 10;

	for (u32 left = b < 0 ? 0 - (u32) b : (u32) b; left != 0; left >>= 1)
	{
		power *= (left & 1) != 0 ? factor : 1;
		factor *= factor;
	}

	T unit = (T) power;
	T scaled = LIBM(rint)(b < 0 ? a / unit : a * unit);

	/* Where scaling overflows, no digit is that small or that large. */
	if (!OF_T(isfinite)(scaled, 0, 0, 0, faults))
		return a;
	if (scaled == 0)
		return scaled;
	return b < 0 ? scaled * unit : scaled / unit;
}

DEFINE_TEST(isclose)
{
	b8 near = LIBM(fabs)(a - b) <= d + c * LIBM(fabs)(b);

	return (near & OF_T(isfinite)(b, 0, 0, 0, faults)) | (a == b);
}

DEFINE(nan_to_num)
{
	return a != a ? b : a == INFINITY ? c : a == -INFINITY ? d : a;
}

/* What makes a cast between floats saturate. */
DEFINE(clamp_finite)
{
	return (LIBM(fabs)(a) > b) & (LIBM(fabs)(a) != INFINITY) ? LIBM(copysign)(b, a) : a;
}

#undef LIBM
#undef T
