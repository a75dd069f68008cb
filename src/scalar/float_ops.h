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

/* Scales, rounds and scales back, as NumPy does, wherever the scaling cannot change a digit. */
DEFINE_AS(T, T, i32, around_)
{
	/* The greatest power of ten that T holds exactly. */
	const u32 most_places = sizeof(T) == 4 ? 10 : 22;
	/* Below this, two roundings move a scaled value by less than a half. */
	const T most_scaled = (T) (sizeof(T) == 4 ? 0x1p22 : 0x1p51);
	u32 places = b < 0 ? 0 - (u32) b : (u32) b;

	if (places > most_places)
		return (T) round_decimal(a, b);

	T unit = (T) exact_power_of_ten(places);
	T scaled = LIBM(rint)(b < 0 ? a / unit : a * unit);

	if (LIBM(fabs)(scaled) < most_scaled)
		return b < 0 ? scaled * unit : scaled / unit;
	/* From here on, the decimal places are closer together than the floats are. */
	return LIBM(fabs)(scaled) < 8 * most_scaled ? (T) round_decimal(a, b) : a;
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
