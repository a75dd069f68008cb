/* White space, tokens and error positions in a tensor's text. */
#include "core/formats/scanner.h"

#include "core/base/ascii.h"

static bool
is_continuation(char byte)
{
	return ((u8) byte & 0xc0) == 0x80;
}

size_t
scanner_wide_character(const Scanner *in, u32 *code)
{
	u8 first = (u8) scanner_peek(in);
	size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc2 ? 2 : 0;

	if (length == 0 || (size_t) (in->end - in->at) < length)
		return 0;
	*code = first & (0x7fU >> length);
	for (size_t i = 1; i < length; i++)
	{
		if (!is_continuation(in->at[i]))
			return 0;
		*code = *code << 6 | ((u8) in->at[i] & 0x3f);
	}
	return length;
}

/* Unicode's White_Space property. */
static bool
is_wide_space(u32 code)
{
	return code == 0x85 || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
		   code == 0x2028 || code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000;
}

/* The byte-order mark, zero-width spaces and joiners, and marks of writing direction. */
static bool
is_invisible(u32 code)
{
	return code == 0xfeff || code == 0x2060 || (code >= 0x200b && code <= 0x200f) ||
		   (code >= 0x202a && code <= 0x202e);
}

size_t
scanner_wide_space(const Scanner *in)
{
	u32 code = 0;
	size_t length = scanner_wide_character(in, &code);

	return is_wide_space(code) ? length : 0;
}

bool
scanner_skip_space(Scanner *in)
{
	bool visible = false;

	for (;;)
	{
		u32 code = 0;
		size_t length = 1;

		if (!is_space(scanner_peek(in)))
		{
			length = scanner_wide_character(in, &code);
			if (length == 0 || !(is_wide_space(code) || is_invisible(code)))
				return visible;
		}
		visible |= !is_invisible(code);
		in->at += length;
	}
}

bool
scanner_accept(Scanner *in, const char *token)
{
	size_t length = strlen(token);

	ASSERT(in->at <= in->end);
	scanner_skip_space(in);
	if ((size_t) (in->end - in->at) < length || memcmp(in->at, token, length) != 0)
		return false;
	in->at += length;
	return true;
}

void
scanner_locate_error(Scanner *in)
{
	size_t position = 1;

	ASSERT(in->start <= in->at && in->at <= in->end);
	/* Count characters, not bytes. The text before the error is ASCII or UTF-8. */
	for (const char *at = in->start; at < in->at; at++)
		position += !is_continuation(*at);
	if (in->at < in->end)
		error_detail(in->cx, "At position %zu, near \"%s\".", position,
					 excerpt(in->at, (size_t) (in->end - in->at)).text);
	else
		error_detail(in->cx, "At position %zu, the end of the input.", position);
}

void
scanner_error(Scanner *in, const char *cause)
{
	error_set(in->cx, STATUS_BAD_TEXT, "invalid input syntax for type tensor: %s", cause);
	scanner_locate_error(in);
}
