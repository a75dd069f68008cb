/*
 * cast_FROM_TO(x, &faults) for every pair of dtypes.
 *
 * One definition serves every kind of cast. Integers saturate, floats round as IEEE 754 does, and
 * whatever was lost is noted. Conditions on the two dtypes are constants, so each pair compiles to
 * its own branch alone.
 */
#pragma once

#include "scalar/half.h"

#define CAST_TO_BOOLEAN(FROM, TO)                 \
	NOTE_FAULT((v != 0) & (v != 1), FAULT_LOSSY); \
	return v != 0;

#define CAST_TO_INTEGER(FROM, TO)                                                                \
	if (FROM##_class() != CLASS_FLOATING)                                                        \
	{                                                                                            \
		FROM##_value low = (FROM##_value) GREATER((i64) FROM##_lowest(), (i64) TO##_lowest());   \
		FROM##_value high = (FROM##_value) LESSER((u64) FROM##_highest(), (u64) TO##_highest()); \
		FROM##_value clamped = LESSER(GREATER(v, low), high);                                    \
                                                                                                 \
		NOTE_FAULT(clamped != v, FAULT_RANGE);                                                   \
		return (TO) clamped;                                                                     \
	}                                                                                            \
	/* Both bounds are powers of two, so exact. A fraction just past the lower one truncates. */ \
	FROM##_value low = (FROM##_value) TO##_lowest();                                             \
	FROM##_value limit = (FROM##_value)((TO##_highest() >> 1) + 1) * 2;                          \
	bool fits = ((v >= low) | (v > low - 1)) & (v < limit);                                      \
	TO whole = (TO) (fits ? v : 0);                                                              \
	FROM##_bits unfit = v != v ? FAULT_NAN : FAULT_RANGE;                                        \
	FROM##_bits dropped = (FROM##_value) whole != v ? FAULT_LOSSY : 0;                           \
                                                                                                 \
	*faults |= fits ? dropped : unfit;                                                           \
	return v >= limit ? TO##_highest() : v < low ? TO##_lowest() : whole;

#define CAST_TO_SIGNED CAST_TO_INTEGER
#define CAST_TO_UNSIGNED CAST_TO_INTEGER

/* v as a float32 from which a 16-bit float is correctly rounded. */
#define STICKY(FROM, v)                                              \
	(sizeof(FROM) <= 2 || DT_##FROM == DT_f32 ? (f32) (v)            \
	 : FROM##_class() != CLASS_FLOATING && fabs((f64) (v)) >= 0x1p53 \
		 ? f32_sticky((f64) (FROM##_value) u64_sticky((u64) (v)))    \
		 : f32_sticky((f64) (v)))
#define ROUND_TO_f16(FROM, v) f16_round(STICKY(FROM, v))
#define ROUND_TO_bf16(FROM, v) bf16_round(STICKY(FROM, v))
#define ROUND_TO_f32(FROM, v) ((f32) (v))
#define ROUND_TO_f64(FROM, v) ((f64) (v))
#define IS_INFINITE(v) (((v) == INFINITY) | ((v) == -INFINITY))

#define CAST_TO_FLOATING(FROM, TO)                                                   \
	TO rounded = ROUND_TO_##TO(FROM, v);                                             \
                                                                                     \
	if ((f64) FROM##_highest() > (f64) TO##_highest())                               \
		NOTE_FAULT(IS_INFINITE(TO##_widen(rounded)) & !IS_INFINITE(v), FAULT_RANGE); \
	return rounded;

#define DEFINE_CAST(FROM, TO, name, class, ...)               \
	SCALAR TO cast_##FROM##_##TO(FROM x, FROM##_bits *faults) \
	{                                                         \
		FROM##_value v = FROM##_widen(x);                     \
                                                              \
		if (DT_##FROM == DT_##TO)                             \
			return (TO) x;                                    \
		CAST_TO_##class(FROM, TO)                             \
	}
DTYPE_PAIRS(DEFINE_CAST) /* NOLINT(bugprone-branch-clone): alike only for some pairs */
