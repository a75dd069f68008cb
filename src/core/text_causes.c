/* Naming what has turned up in a tensor's text where a number, a comma or the end should be. */
#include "core/scanner.h"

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
