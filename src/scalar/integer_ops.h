/* Checked integer operations. A template over T and WIDE; see elementwise.h. */

#define IS_SIGNED (JOIN(T, _class)() == CLASS_SIGNED)
#define IS_NEGATIVE(x) (IS_SIGNED && (T) (x) < (T) 0)

DEFINE(add)
{
	T sum = (T) ((BITS) a + (BITS) b);

	NOTE_FAULT(IS_SIGNED ? IS_NEGATIVE((a ^ sum) & (b ^ sum)) : sum < a, FAULT_RANGE);
	return sum;
}

DEFINE(subtract)
{
	T difference = (T) ((BITS) a - (BITS) b);

	NOTE_FAULT(IS_SIGNED ? IS_NEGATIVE((a ^ b) & (a ^ difference)) : a < b, FAULT_RANGE);
	return difference;
}

DEFINE(multiply)
{
	WIDE product = (WIDE) ((WIDE) a * (WIDE) b);

	NOTE_FAULT(product != (WIDE) (T) product, FAULT_RANGE);
	return (T) product;
}

DEFINE(negative)
{
	return OF_T(subtract)(0, a, 0, 0, faults);
}

DEFINE(abs)
{
	NOTE_FAULT(IS_SIGNED && a == JOIN(T, _lowest)(), FAULT_RANGE);
	return IS_NEGATIVE(a) ? (T) (0 - (BITS) a) : a;
}

/* Dividing the lowest value by -1 traps in hardware, so -1 never reaches a division. */
DEFINE(fmod)
{
	NOTE_FAULT(b == 0, FAULT_DIVISION);
	return b == 0 || (IS_SIGNED && b == (T) -1) ? 0 : (T) (a % b);
}

DEFINE(remainder)
{
	T rest = OF_T(fmod)(a, b, 0, 0, faults);

	return rest != 0 && IS_NEGATIVE(rest ^ b) ? (T) (rest + b) : rest;
}

DEFINE(floor_divide)
{
	NOTE_FAULT(b == 0, FAULT_DIVISION);
	if (b == 0)
		return 0;
	if (IS_SIGNED && b == (T) -1)
		return OF_T(negative)(a, 0, 0, 0, faults);
	return (T) (a / b - (a % b != 0 && IS_NEGATIVE(a ^ b) ? 1 : 0));
}

DEFINE_AS(T, T, i32, around_)
{
	if (b >= 0)
		return a;
	if (b < -19)
		return 0;

	u64 unit = 1;

	for (i32 digit = b; digit < 0; digit++)
		unit *= 10;

	u64 magnitude = IS_NEGATIVE(a) ? 0 - (u64) (i64) a : (u64) a;
	u64 units = magnitude / unit;
	u64 rest = magnitude % unit;

	units += rest > unit / 2 || (rest == unit / 2 && (units & 1) != 0) ? 1 : 0;
	NOTE_FAULT(units > (u64) JOIN(T, _highest)() / unit, FAULT_RANGE);
	return (T) (IS_NEGATIVE(a) ? 0 - units * unit : units * unit);
}

/* clang-format off */
DEFINE(floor) { return a; }
DEFINE(ceil) { return a; }
DEFINE(trunc) { return a; }
DEFINE(round) { return a; }
/* clang-format on */

#include "scalar/ordered_ops.h"

#undef IS_SIGNED
#undef IS_NEGATIVE
#undef WIDE
#undef T
