/* Recognising the usual ways in which pasted text goes wrong, so that the error can name them. */
#include "core/formats/text_causes.h"

#include "core/base/ascii.h"
#include "core/base/number.h"

#include <stdio.h>

typedef struct Cause
{
	const char *openings[8];
	const char *cause;
	const char *hint;
} Cause;

static const Cause causes[] = {
	{{"..", "\u2026"},
	 "the printout was shortened with \"...\"",
	 "Print every element, for instance with tolist()."},
	{{"n/a", "N/A", "NA", "<NA>", "#N/A", "NaT", "--"},
	 "an item is a mark for a missing value",
	 "Write NaN for a missing float."},
	{{"#DIV/", "#VALUE", "#REF", "#NUM", "#NAME", "#NULL"},
	 "an item is a spreadsheet's error value",
	 "Correct the formula, or write NaN."},
	{{"//", "/*", "# "}, "it has a comment", "Remove the comment."},
	{{"```"}, "it has a Markdown code fence", "Remove the lines that start with ```."},
	{{"%", "$", "\u20ac", "\u00a3", "\u00a5"},
	 "a number has a percent or currency sign",
	 "Save the cells as plain numbers."},
	{{"e\u2212", "E\u2212", "e\u2013", "E\u2013"},
	 "an exponent has a typographic minus",
	 "Write it with a hyphen, as in 1e-3."},
	{{"\u2018", "\u2019", "\u201c", "\u201d"},
	 "it has typographic quotation marks",
	 "Remove them; numbers need no quotes."},
	{{"array(", "tensor("},
	 "a list holds the printouts of several arrays",
	 "Stack them before printing, or print each with tolist()."},
	{{"\\n", "\\r", "\\t"},
	 "it has an escape sequence in place of white space",
	 "Print the string itself rather than its repr."},
};

static bool
opens_with(const Scanner *in, const Cause *cause)
{
	for (const char *const *opening = cause->openings; *opening != NULL; opening++)
		if ((size_t) (in->end - in->at) >= strlen(*opening) &&
			memcmp(in->at, *opening, strlen(*opening)) == 0)
			return true;
	return false;
}

void
scanner_error_unexpected(Scanner *in, const char *otherwise)
{
	u32 code = 0;
	char unusual[64];

	for (const Cause *cause = causes; cause < causes + COUNT_OF(causes); cause++)
		if (opens_with(in, cause))
		{
			scanner_error(in, cause->cause);
			error_hint(in->cx, "%s", cause->hint);
			return;
		}
	/* Such a character may look just like a digit or a sign, so it is given by its number. */
	if (scanner_wide_character(in, &code) > 0)
		(void) snprintf(unusual, sizeof(unusual), "unexpected character U+%04X", code);
	else
		(void) snprintf(unusual, sizeof(unusual), "unexpected byte 0x%02X", (u8) scanner_peek(in));
	scanner_error(in, (u8) scanner_peek(in) >= 0x80 ? unusual : otherwise);
}

bool
fail_decimal_comma(Scanner *in, const char *cause)
{
	scanner_error(in, cause);
	return FAIL_HINT(in->cx, "Write decimals with a point and no thousands separators, and put "
							 "commas between items.");
}

static bool
is_thousands_group(const char *at, const char *end)
{
	return end - at > 4 && at[0] == ',' && is_digit(at[1]) && is_digit(at[2]) && is_digit(at[3]) &&
		   !is_digit(at[4]);
}

/*
 * Spreadsheets write -2.5 as (2.5) and -1234.5 as (1,234.5). Python prints neither: a tuple of one
 * item ends in a comma, and its other commas have a space after them.
 */
bool
is_accounting_negative(const Scanner *in, int depth)
{
	Scanner inside = *in;
	Number number;

	inside.at++;
	scanner_skip_space(&inside);

	const char *start = inside.at;
	const char *digits = start;

	while (digits < in->end && digits < start + 3 && is_digit(*digits))
		digits++;
	/* To the last group of thousands. Within a list, (1,234) is far more likely to be a pair. */
	while (depth == 0 && digits > start && *start != '0' && is_thousands_group(digits, in->end))
	{
		inside.at = digits + 1;
		digits += 4;
	}
	if (!is_digit(scanner_peek(&inside)) && scanner_peek(&inside) != '.')
		return false;
	inside.at = number_scan(inside.at, in->end, &number);
	return inside.at != NULL && scanner_accept(&inside, ")");
}
