/*
 * NAME_DTYPE(a, b, c, d, &faults) for each operation outside maths_ops.h. The definitions are
 * written once, for a type T, and included here for each dtype that kernels compute in.
 */
#pragma once

#include "scalar/operations.h"
#include "scalar/round_decimal.h"

#define BITS JOIN(T, _bits)
#define OF_T(name) JOIN(name##_, T)
#define DEFINE_AS(R, A, B, name) SCALAR R JOIN(name, T)(A a, B b, T c, T d, BITS * faults)
#define DEFINE(name) DEFINE_AS(T, T, T, name##_)
#define DEFINE_TEST(name) DEFINE_AS(b8, T, T, name##_)

/* WIDE holds any product of two T. */
#define T i8
#define WIDE i16
#include "scalar/integer_ops.h"
#define T i16
#define WIDE i32
#include "scalar/integer_ops.h"
#define T i32
#define WIDE i64
#include "scalar/integer_ops.h"
#define T i64
#define WIDE __int128_t
#include "scalar/integer_ops.h"
#define T u8
#define WIDE u16
#include "scalar/integer_ops.h"
#define T u16
#define WIDE u32
#include "scalar/integer_ops.h"
#define T u32
#define WIDE u64
#include "scalar/integer_ops.h"
#define T u64
#define WIDE __uint128_t
#include "scalar/integer_ops.h"

#define T f32
#define LIBM(name) name##f
#include "scalar/float_ops.h"
#define T f64
#define LIBM(name) name
#include "scalar/float_ops.h"

#define T u8
/* clang-format off */
DEFINE(logical_and) { return a & b; }
DEFINE(logical_or) { return a | b; }
DEFINE(logical_xor) { return a ^ b; }
DEFINE(logical_not) { return a ^ 1; }
/* clang-format on */
#undef T
