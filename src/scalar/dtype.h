/* The table of dtypes. */
#pragma once

#include "scalar/portable.h"

/*
 * X(arg, tag, name, class, element, value, bits, lowest, highest)
 *
 * An element is stored as `element`, computed on as `value`, and is as wide as `bits`. A row's
 * position is its code in stored values and type modifiers: only ever append.
 */
/* clang-format off */
#define DTYPE_TABLE(X, arg) \
	X(arg, b8,   "bool",     BOOLEAN,  uint8_t,  uint8_t,  uint8_t,  0,          1) \
	X(arg, i8,   "int8",     SIGNED,   int8_t,   int8_t,   uint8_t,  INT8_MIN,   INT8_MAX) \
	X(arg, i16,  "int16",    SIGNED,   int16_t,  int16_t,  uint16_t, INT16_MIN,  INT16_MAX) \
	X(arg, i32,  "int32",    SIGNED,   int32_t,  int32_t,  uint32_t, INT32_MIN,  INT32_MAX) \
	X(arg, i64,  "int64",    SIGNED,   int64_t,  int64_t,  uint64_t, INT64_MIN,  INT64_MAX) \
	X(arg, u8,   "uint8",    UNSIGNED, uint8_t,  uint8_t,  uint8_t,  0,          UINT8_MAX) \
	X(arg, u16,  "uint16",   UNSIGNED, uint16_t, uint16_t, uint16_t, 0,          UINT16_MAX) \
	X(arg, u32,  "uint32",   UNSIGNED, uint32_t, uint32_t, uint32_t, 0,          UINT32_MAX) \
	X(arg, u64,  "uint64",   UNSIGNED, uint64_t, uint64_t, uint64_t, 0,          UINT64_MAX) \
	X(arg, f16,  "float16",  FLOATING, uint16_t, float,    uint16_t, -65504.0F,  65504.0F) \
	X(arg, bf16, "bfloat16", FLOATING, uint16_t, float,    uint16_t, -0x1.fep127F, 0x1.fep127F) \
	X(arg, f32,  "float32",  FLOATING, float,    float,    uint32_t, -FLT_MAX,   FLT_MAX) \
	X(arg, f64,  "float64",  FLOATING, double,   double,   uint64_t, -DBL_MAX,   DBL_MAX)

/* The dtypes that kernels compute in: bool borrows uint8's, and 16-bit floats float32's. */
#define FOR_INTEGERS(X, ...) \
	X(i8, __VA_ARGS__) X(i16, __VA_ARGS__) X(i32, __VA_ARGS__) X(i64, __VA_ARGS__) \
	X(u8, __VA_ARGS__) X(u16, __VA_ARGS__) X(u32, __VA_ARGS__) X(u64, __VA_ARGS__)
#define FOR_FLOATS(X, ...) X(f32, __VA_ARGS__) X(f64, __VA_ARGS__)
#define FOR_NUMBERS(X, ...) FOR_INTEGERS(X, __VA_ARGS__) FOR_FLOATS(X, __VA_ARGS__)
#define FOR_BOOLEANS(X, ...) X(u8, __VA_ARGS__)

/* X(from, to, ...) for every pair. A macro cannot call itself, so the inner call is put off. */
#define DTYPE_NOTHING()
#define DTYPE_RESCAN(...) __VA_ARGS__
#define DTYPE_TABLE_LATER() DTYPE_TABLE
#define DTYPE_PAIRS_FROM(X, from, ...) DTYPE_TABLE_LATER DTYPE_NOTHING()()(X, from)
#define DTYPE_PAIRS(X) DTYPE_RESCAN(DTYPE_TABLE(DTYPE_PAIRS_FROM, X))

#define DTYPE_CODE(arg, tag, ...) DT_##tag,
typedef enum DType
{
	DT_NONE = -1,
	DTYPE_TABLE(DTYPE_CODE, )
	DTYPE_COUNT
} DType;
/* clang-format on */

typedef enum DTypeClass
{
	CLASS_BOOLEAN,
	CLASS_UNSIGNED,
	CLASS_SIGNED,
	CLASS_FLOATING
} DTypeClass;

#define DTYPE_TYPES(arg, tag, name, class, element, value, bits, lowest, highest) \
	typedef element tag;                                                          \
	typedef value tag##_value;                                                    \
	typedef bits tag##_bits;                                                      \
	SCALAR DTypeClass tag##_class(void)                                           \
	{                                                                             \
		return CLASS_##class;                                                     \
	}                                                                             \
	SCALAR value tag##_lowest(void)                                               \
	{                                                                             \
		return lowest;                                                            \
	}                                                                             \
	SCALAR value tag##_highest(void)                                              \
	{                                                                             \
		return highest;                                                           \
	}
DTYPE_TABLE(DTYPE_TYPES, )

/* Room for one element of any dtype. */
#define DTYPE_MEMBER(arg, tag, ...) tag as_##tag;
typedef union Element
{
	DTYPE_TABLE(DTYPE_MEMBER, )
} Element;

#define DTYPE_LOG_SIZE(arg, tag, ...) \
	| (uint64_t) (sizeof(tag) == 8 ? 3 : sizeof(tag) / 2) << (2 * DT_##tag)

SCALAR size_t
dtype_size(int dtype)
{
	return (size_t) 1 << (((0 DTYPE_TABLE(DTYPE_LOG_SIZE, )) >> (2 * dtype)) & 3);
}
