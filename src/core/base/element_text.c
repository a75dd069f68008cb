/* Printing one element. */
#include "core/base/element_text.h"

#include "core/base/short_float.h"
#include "scalar/cast.h"

#include <stdio.h>

/* "-1.2345e+38" and its terminator. */
#define HALF_TEXT_BYTES 12

static char *
print_unsigned(u64 value, char *out)
{
	char digits[20];
	size_t count = 0;

	do
		digits[sizeof(digits) - ++count] = (char) ('0' + value % 10);
	while ((value /= 10) != 0);
	memcpy(out, digits + sizeof(digits) - count, count);
	return out + count;
}

static char *
print_signed(i64 value, char *out)
{
	if (value < 0)
		*out++ = '-';
	return print_unsigned(value < 0 ? 0 - (u64) value : (u64) value, out);
}

/* Adds ".0" to a whole number printed without an exponent, so that it reads back as a float. */
static inline char *
mark_float(f64 value, char *out, int length)
{
	if (fabs(value) < 1e17 && (f64) (i64) value == value && !memchr(out, 'e', (size_t) length))
	{
		out[length++] = '.';
		out[length++] = '0';
	}
	return out + length;
}

SCALAR char *
print_f32(const Host *host, f32 value, char *out)
{
	return is_short_float(value) ? print_short_float(value, out)
								 : mark_float(value, out, host->print_f32(value, out));
}

/* The 16-bit float rounded to the fewest decimal digits that read back as it. Five always do. */
static f64
shortest_half(DType dtype, u16 bits)
{
	f64 value = dtype == DT_f16 ? f16_widen(bits) : bf16_widen(bits);

	if (value == 0 || !isfinite(value))
		return value;

	int leading = (int) floor(log10(fabs(value)));

	for (int last = leading; last > leading - 5; last--)
	{
		f64 unit = pow(10, last < 0 ? -last : last);
		f64 rounded = last < 0 ? rint(value * unit) / unit : rint(value / unit) * unit;
		u64 faults = 0;

		if ((dtype == DT_f16 ? cast_f64_f16(rounded, &faults) : cast_f64_bf16(rounded, &faults)) ==
			bits)
			return rounded;
	}
	return value;
}

/*
 * So few digits survive a trip through float32, whose printer lays them out, unless they fall
 * halfway between two floats, as 9e+09 does. Only numbers that print with an exponent can.
 */
static char *
print_half(const Host *host, DType dtype, u16 bits, char *out)
{
	f64 value = shortest_half(dtype, bits);

	if (isfinite(value) && fabs(value) >= 1e6)
		return out + snprintf(out, HALF_TEXT_BYTES, "%.5g", value);
	return print_f32(host, (f32) value, out);
}

char *
element_print(const Host *host, DType dtype, const void *element, char *out)
{
#define PRINT_INTEGER(T, unused)                                                            \
	case DT_##T:                                                                            \
		return T##_class() == CLASS_SIGNED ? print_signed((i64) * (const T *) element, out) \
										   : print_unsigned((u64) * (const T *) element, out);

	switch (dtype)
	{
		FOR_INTEGERS(PRINT_INTEGER, )
		case DT_b8:
			return stpcpy(out, *(const b8 *) element ? "true" : "false");
		case DT_f32:
			return print_f32(host, *(const f32 *) element, out);
		case DT_f64:
			return mark_float(*(const f64 *) element, out,
							  host->print_f64(*(const f64 *) element, out));
		default:
			return print_half(host, dtype, *(const u16 *) element, out);
	}
}

char *
element_print_many(const Host *host, DType dtype, const void *elements, size_t count, char *out)
{
	for (size_t i = 0; i < count; i++)
	{
		out = dtype == DT_f32 ? print_f32(host, ((const f32 *) elements)[i], out)
							  : element_print(host, dtype,
											  (const char *) elements + i * dtype_size(dtype), out);
		*out++ = ',';
	}
	return out;
}

ElementText
element_text(const Host *host, DType dtype, const void *element)
{
	ElementText out;

	ASSERT(dtype >= 0 && dtype < DTYPE_COUNT);
	*element_print(host, dtype, element, out.text) = '\0';
	return out;
}
