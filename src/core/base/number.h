/* One number from SQL or from text, kept exactly enough for any dtype. */
#pragma once

#include "core/base/convert.h"

typedef struct Number
{
	/* The nearest float64. */
	f64 real;
	/* The magnitude truncated toward zero, unless `beyond`. */
	u64 whole;
	bool negative;
	bool fraction; /* truncation dropped something */
	bool beyond;   /* the magnitude is 2^64 or more, or NaN */
	bool overflow; /* finite, although `real` is not */
	bool integer;  /* of an integer type, or written as plain digits */
} Number;

static inline Number
number_from_i64(i64 value)
{
	return (Number){.real = (f64) value,
					.whole = value < 0 ? 0 - (u64) value : (u64) value,
					.negative = value < 0,
					.integer = true};
}

Number number_from_f64(f64 value);

/* One number, or one stretch of white space, is always accepted up to this many bytes. */
#define LONGEST_RUN ((size_t) 1 << 20)
bool check_run(Context *cx, size_t length);

/* Reads a decimal number, NaN or an infinity, and returns where it ends; NULL if none starts. */
const char *number_scan(const char *text, const char *end, Number *number);
/* The whole text must be one number, white space aside. */
bool number_parse(Context *cx, const char *text, size_t length, Number *number);

/* Converts as a cast would, and returns the faults. */
unsigned number_cast(const Kernels *kernels, const Number *number, DType dtype, Element *element);
bool number_convert(Context *cx, const Number *number, DType dtype, CastMode mode,
					Element *element);

/* The element that fill_like() would use; with `any_float`, the one that full_like() would. */
bool number_to_fill(Context *cx, const Number *number, DType dtype, bool any_float,
					Element *element);
