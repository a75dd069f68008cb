/*
 * The table of element-wise operations. Kernels, dispatch, GPU code, the fused form and the SQL
 * overloads all come from these rows and from the definitions in the *_ops.h files.
 */
#pragma once

#include "scalar/dtype.h"

#define MAX_ARITY 4

/*
 * X(name, arity, rule, dtypes, cost, sql, comment)
 *
 * rule    how operands are promoted; see Rule
 * dtypes  where it is defined: NUMBERS, FLOATS, BOOLEANS, or MATHS for floats in maths_ops.h
 * cost    rough time per element, an addition being 1
 * sql     FUNCTION; SHARED if pg_catalog has the name, which allows only float8 numbers; OPERATOR,
 *         with a row in OPERATOR_TABLE; CUSTOM if src/install declares it; HIDDEN if not in SQL
 */
/* clang-format off */
#define OPERATION_TABLE(X) \
	X(add,           2, ARITHMETIC, NUMBERS,   1, OPERATOR, "a + b") \
	X(subtract,      2, ARITHMETIC, NUMBERS,   1, OPERATOR, "a - b") \
	X(multiply,      2, ARITHMETIC, NUMBERS,   1, OPERATOR, "a * b") \
	X(divide,        2, REAL,       FLOATS,    2, OPERATOR, "a / b") \
	X(negative,      1, ARITHMETIC, NUMBERS,   1, OPERATOR, "-t") \
	X(power,         2, REAL,       MATHS,    80, SHARED,   "a raised to the power b") \
	X(abs,           1, KEEP,       NUMBERS,   1, SHARED,   "absolute value") \
	X(sign,          1, ARITHMETIC, NUMBERS,   1, SHARED,   "-1, 0 or 1") \
	X(square,        1, ARITHMETIC, NUMBERS,   1, FUNCTION, "t * t") \
	X(sqrt,          1, REAL,       FLOATS,    3, SHARED,   "square root") \
	X(exp,           1, REAL,       MATHS,    10, SHARED,   "e raised to the power t") \
	X(expm1,         1, REAL,       MATHS,    35, FUNCTION, "exp(t) - 1, accurate near 0") \
	X(ln,            1, REAL,       MATHS,    25, SHARED,   "natural logarithm") \
	X(log2,          1, REAL,       MATHS,    30, FUNCTION, "logarithm to base 2") \
	X(log10,         1, REAL,       MATHS,    30, SHARED,   "logarithm to base 10") \
	X(log1p,         1, REAL,       MATHS,    30, FUNCTION, "ln(1 + t), accurate near 0") \
	X(sin,           1, REAL,       MATHS,    25, SHARED,   "sine") \
	X(cos,           1, REAL,       MATHS,    25, SHARED,   "cosine") \
	X(tan,           1, REAL,       MATHS,    40, SHARED,   "tangent") \
	X(asin,          1, REAL,       MATHS,    25, SHARED,   "inverse sine") \
	X(acos,          1, REAL,       MATHS,    25, SHARED,   "inverse cosine") \
	X(atan,          1, REAL,       MATHS,    40, SHARED,   "inverse tangent") \
	X(sinh,          1, REAL,       MATHS,    50, SHARED,   "hyperbolic sine") \
	X(cosh,          1, REAL,       MATHS,    50, SHARED,   "hyperbolic cosine") \
	X(tanh,          1, REAL,       MATHS,    15, SHARED,   "hyperbolic tangent") \
	X(erf,           1, REAL,       MATHS,    60, SHARED,   "error function") \
	X(floor,         1, KEEP,       NUMBERS,   1, SHARED,   "round down") \
	X(ceil,          1, KEEP,       NUMBERS,   1, SHARED,   "round up") \
	X(trunc,         1, KEEP,       NUMBERS,   1, SHARED,   "round toward zero") \
	X(round,         1, KEEP,       NUMBERS,   1, SHARED,   "round to nearest, ties to even") \
	X(around,        2, DIGITS,     NUMBERS,  40, CUSTOM,   "") \
	X(relu,          1, KEEP,       NUMBERS,   1, FUNCTION, "maximum(t, 0)") \
	X(sigmoid,       1, REAL,       MATHS,    13, FUNCTION, "1 / (1 + exp(-t))") \
	X(softplus,      1, REAL,       MATHS,    40, FUNCTION, "ln(1 + exp(t))") \
	X(gelu,          1, REAL,       MATHS,    70, FUNCTION, "t times the normal distribution function") \
	X(atan2,         2, REAL,       MATHS,    50, SHARED,   "angle of the point (b, a)") \
	X(maximum,       2, KEEP,       NUMBERS,   1, FUNCTION, "the larger; NaN spreads") \
	X(minimum,       2, KEEP,       NUMBERS,   1, FUNCTION, "the smaller; NaN spreads") \
	X(floor_divide,  2, ARITHMETIC, NUMBERS,  60, FUNCTION, "a / b, rounded down") \
	X(remainder,     2, ARITHMETIC, NUMBERS,  60, FUNCTION, "remainder with the sign of b") \
	X(fmod,          2, ARITHMETIC, NUMBERS,  60, FUNCTION, "remainder with the sign of a") \
	X(equal,         2, COMPARE,    NUMBERS,   1, FUNCTION, "a = b") \
	X(not_equal,     2, COMPARE,    NUMBERS,   1, FUNCTION, "a <> b") \
	X(less,          2, COMPARE,    NUMBERS,   1, FUNCTION, "a < b") \
	X(less_equal,    2, COMPARE,    NUMBERS,   1, FUNCTION, "a <= b") \
	X(greater,       2, COMPARE,    NUMBERS,   1, FUNCTION, "a > b") \
	X(greater_equal, 2, COMPARE,    NUMBERS,   1, FUNCTION, "a >= b") \
	X(isclose,       4, TOLERANCE,  FLOATS,    3, CUSTOM,   "") \
	X(isnan,         1, TEST,       NUMBERS,   1, FUNCTION, "whether it is NaN") \
	X(isinf,         1, TEST,       NUMBERS,   1, FUNCTION, "whether it is infinite") \
	X(isfinite,      1, TEST,       NUMBERS,   1, SHARED,   "whether it is neither NaN nor infinite") \
	X(logical_and,   2, LOGIC,      BOOLEANS,  1, FUNCTION, "whether both are non-zero") \
	X(logical_or,    2, LOGIC,      BOOLEANS,  1, FUNCTION, "whether either is non-zero") \
	X(logical_xor,   2, LOGIC,      BOOLEANS,  1, FUNCTION, "whether exactly one is non-zero") \
	X(logical_not,   1, LOGIC,      BOOLEANS,  1, FUNCTION, "whether it is zero") \
	X(if_else,       3, SELECT,     NUMBERS,   1, CUSTOM,   "") \
	X(clip,          3, BOUND,      NUMBERS,   1, CUSTOM,   "") \
	X(nan_to_num,    4, REPLACE,    FLOATS,    1, CUSTOM,   "") \
	X(clamp_finite,  2, REAL,       FLOATS,    1, HIDDEN,   "")

/* FOR_##dtypes visits the plain definitions of a row, and IF_MATHS_##dtypes the others. */
#define FOR_MATHS(...)
#define IF_MATHS_MATHS(X, ...) X(__VA_ARGS__)
#define IF_MATHS_NUMBERS(...)
#define IF_MATHS_FLOATS(...)
#define IF_MATHS_BOOLEANS(...)

/* X(name, symbol, precedence), with SQL's precedence. */
#define OPERATOR_TABLE(X) \
	X(add,      "+", 1) \
	X(subtract, "-", 1) \
	X(multiply, "*", 2) \
	X(divide,   "/", 2) \
	X(power,    "^", 3) \
	X(negative, "-", 4)

#define OPERATION_CODE(name, ...) OP_##name,
typedef enum Operation
{
	OPERATION_TABLE(OPERATION_CODE)
	OPERATION_COUNT
} Operation;
/* clang-format on */

typedef enum Rule
{
	RULE_KEEP,		 /* the promoted dtype */
	RULE_ARITHMETIC, /* the same, but bool gives int64 */
	RULE_REAL,		 /* the same, but integers and bool give float64 */
	RULE_COMPARE,	 /* bool; any number may be compared */
	RULE_TEST,		 /* bool, from one operand as it is */
	RULE_TOLERANCE,	 /* bool, computed as RULE_REAL from the first two operands */
	RULE_LOGIC,		 /* bool, from operands taken as bool */
	RULE_SELECT,	 /* the first operand is bool, and the others promote */
	RULE_BOUND,		 /* the first operand's dtype, to which the others saturate */
	RULE_REPLACE,	 /* the first operand's dtype; integers pass unchanged */
	RULE_DIGITS		 /* as RULE_ARITHMETIC; the second operand is int32 */
} Rule;

/* Given X and the dtype T computed in, X(result, first operand, second operand, ...). */
#define SIGNATURE_KEEP(X, T, ...) X(T, T, T, T, __VA_ARGS__)
#define SIGNATURE_ARITHMETIC SIGNATURE_KEEP
#define SIGNATURE_REAL SIGNATURE_KEEP
#define SIGNATURE_LOGIC SIGNATURE_KEEP
#define SIGNATURE_BOUND SIGNATURE_KEEP
#define SIGNATURE_REPLACE SIGNATURE_KEEP
#define SIGNATURE_COMPARE(X, T, ...) X(b8, T, T, T, __VA_ARGS__)
#define SIGNATURE_TEST SIGNATURE_COMPARE
#define SIGNATURE_TOLERANCE SIGNATURE_COMPARE
#define SIGNATURE_SELECT(X, T, ...) X(T, b8, T, T, __VA_ARGS__)
#define SIGNATURE_DIGITS(X, T, ...) X(T, T, i32, T, __VA_ARGS__)
