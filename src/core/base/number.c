/* One number from SQL or from text, kept exactly enough for any dtype. */
#include "core/base/number.h"

#include "core/base/ascii.h"
#include "core/base/element_text.h"
#include "core/base/parse_float.h"

#include <stdio.h>

Number
number_from_f64(f64 value)
{
	Number number = {.real = value, .negative = value < 0, .beyond = !(fabs(value) < 0x1p64)};

	if (!number.beyond)
	{
		number.whole = (u64) fabs(value);
		number.fraction = (f64) number.whole != fabs(value);
	}
	return number;
}

static void
push_digit(Number *number, unsigned digit)
{
	number->beyond |= __builtin_mul_overflow(number->whole, 10, &number->whole);
	number->beyond |= __builtin_add_overflow(number->whole, digit, &number->whole);
}

/* Finds the exact whole part of the well-formed decimal in [text, end). */
static void
split_decimal(const char *text, const char *end, Number *number)
{
	const char *digits_end = text;
	const char *point = NULL;
	i64 exponent = 0;

	for (; digits_end < end && (*digits_end | 0x20) != 'e'; digits_end++)
		if (*digits_end == '.')
			point = digits_end;
	for (const char *at = digits_end; at < end; at++)
		if (is_digit(*at))
			exponent = LESSER(exponent * 10 + (*at - '0'), (i64) 1 << 40);
	if (digits_end < end && digits_end[1] == '-')
		exponent = -exponent;

	i64 whole_digits = (point != NULL ? point : digits_end) - text + exponent;

	for (const char *at = text; at < digits_end; at++)
	{
		if (at == point)
			continue;
		if (whole_digits-- > 0)
			push_digit(number, (unsigned) (*at - '0'));
		else
			number->fraction |= *at != '0';
	}
	for (; whole_digits > 0 && number->whole != 0 && !number->beyond; whole_digits--)
		push_digit(number, 0);
	number->integer = point == NULL && digits_end == end;
}

/* The typographic minus and the en dash, which word processors put in place of a hyphen. */
static size_t
minus_length(const char *text, const char *end)
{
	if (end - text >= 3 && (memcmp(text, "\u2212", 3) == 0 || memcmp(text, "\u2013", 3) == 0))
		return 3;
	return text < end && *text == '-' ? 1 : 0;
}

const char *
number_scan(const char *text, const char *end, Number *number)
{
	size_t minus = minus_length(text, end);

	text += minus > 0 ? minus : text < end && *text == '+' ? 1 : 0;
	*number = (Number){.negative = minus > 0};
	if (text < end && is_letter(*text))
	{
		size_t length = word_length(text, end);

		if (is_word(text, length, "nan"))
			number->real = NAN;
		else if (is_word(text, length, "inf") || is_word(text, length, "infinity"))
			number->real = minus > 0 ? -INFINITY : INFINITY;
		else
			return NULL;
		number->beyond = true;
		return text + length;
	}

	const char *stop = text < end && *text != '-' ? parse_f64(text, end, &number->real) : NULL;

	if (stop == NULL)
		return NULL;
	split_decimal(text, stop, number);
	number->overflow = isinf(number->real);
	number->real = minus > 0 ? -number->real : number->real;
	return stop;
}

bool
check_run(Context *cx, size_t length)
{
	return length <= LONGEST_RUN ||
		   FAIL(cx, STATUS_LIMIT, "an item or a gap in the text is longer than %zu MiB",
				LONGEST_RUN >> 20);
}

bool
number_parse(Context *cx, const char *text, size_t length, Number *number)
{
	const char *start = text;
	const char *end = text + length;

	TRY(check_run(cx, length));
	while (start < end && is_space(*start))
		start++;
	while (start < end && is_space(end[-1]))
		end--;
	if (is_word(start, (size_t) (end - start), "true") ||
		is_word(start, (size_t) (end - start), "false"))
	{
		*number = number_from_i64((*start | 0x20) == 't');
		return true;
	}
	return number_scan(start, end, number) == end ||
		   FAIL(cx, STATUS_BAD_TEXT, "invalid number \"%s\"", excerpt(text, length).text);
}

unsigned
number_cast(const Kernels *kernels, const Number *number, DType dtype, Element *element)
{
	bool is_float = dtype_is_float(dtype);
	bool in_64_bits = !number->beyond && (!number->negative || number->whole <= (u64) 1 << 63);

	if (dtype == DT_b8)
	{
		element->as_b8 = number->beyond || number->whole != 0 || number->fraction;
		return number->beyond || number->fraction || number->whole > (number->negative ? 0 : 1)
				   ? FAULT_LOSSY
				   : 0;
	}
	/* Through an integer where that is exact; float64 keeps the sign of a zero. */
	if (in_64_bits && (!is_float || (!number->fraction && number->whole != 0)))
	{
		u64 bits = number->negative ? 0 - number->whole : number->whole;

		return kernels_cast(kernels, element, dtype, &bits, number->negative ? DT_i64 : DT_u64, 1) |
			   (number->fraction ? FAULT_LOSSY : 0);
	}

	unsigned faults = kernels_cast(kernels, element, dtype, &number->real, DT_f64, 1);

	return faults | (number->overflow || (!is_float && !isnan(number->real)) ? FAULT_RANGE : 0);
}

static ElementText
number_text(const Host *host, const Number *number)
{
	ElementText out = element_text(host, DT_f64, &number->real);

	if (number->overflow)
		(void) snprintf(out.text, sizeof(out.text), "past %s1e+308", number->negative ? "-" : "");
	else if (!number->beyond && !number->fraction)
		(void) snprintf(out.text, sizeof(out.text), "%s%llu", number->negative ? "-" : "",
						(unsigned long long) number->whole);
	return out;
}

bool
number_convert(Context *cx, const Number *number, DType dtype, CastMode mode, Element *element)
{
	unsigned faults = number_cast(cx->host->kernels, number, dtype, element) & mode;

	if (faults != 0)
		cast_error(cx, faults, mode, number_text(cx->host, number).text, dtype);
	return faults == 0;
}

bool
number_to_fill(Context *cx, const Number *number, DType dtype, bool any_float, Element *element)
{
	bool may_be_special = any_float && dtype_is_float(dtype);
	bool is_special = !isfinite(number->real) && !number->overflow;

	if (isnan(number->real) && !may_be_special)
	{
		error_set(cx, STATUS_PARAMETER, "cannot fill a tensor of %s with NaN", dtype_name(dtype));
		if (dtype_is_float(dtype))
			error_hint(cx, "Use full_like().");
		return false;
	}

	/* A cast would take any number as true; to a fill, bool is the integers 0 and 1. */
	bool past_bool = number->beyond || number->whole > (number->negative ? 0 : 1);

	if (is_special ? !may_be_special : dtype == DT_b8 && past_bool)
	{
		cast_error(cx, FAULT_RANGE, CAST_EXPLICIT, number_text(cx->host, number).text, dtype);
		return false;
	}
	TRY(number_convert(cx, number, dtype, CAST_EXPLICIT, element));
	if (dtype == DT_b8)
		element->as_b8 = (b8) number->whole;
	return true;
}
