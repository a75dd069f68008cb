/* White space, tokens and error positions in a tensor's text. */
#include "core/scanner.h"

#include "core/ascii.h"

size_t
scanner_wide_space(const Scanner *in)
{
	/* No-break, en, em, figure, thin, zero-width and narrow spaces, and the byte-order mark. */
	static const char *const spaces[] = {"\u00a0", "\u2002", "\u2003", "\u2007",
										 "\u2009", "\u200b", "\u202f", "\ufeff"};

	if ((u8) scanner_peek(in) < 0x80)
		return 0;
	for (int i = 0; i < COUNT_OF(spaces); i++)
	{
		size_t length = strlen(spaces[i]);

		if ((size_t) (in->end - in->at) >= length && memcmp(in->at, spaces[i], length) == 0)
			return length;
	}
	return 0;
}

bool
scanner_skip_space(Scanner *in)
{
	const char *from = in->at;

	for (size_t length = 1; length > 0; in->at += length)
		length = is_space(scanner_peek(in)) ? 1 : scanner_wide_space(in);
	return in->at != from;
}

bool
scanner_accept(Scanner *in, const char *token)
{
	size_t length = strlen(token);

	scanner_skip_space(in);
	if ((size_t) (in->end - in->at) < length || memcmp(in->at, token, length) != 0)
		return false;
	in->at += length;
	return true;
}

void
scanner_locate_error(Scanner *in)
{
	size_t position = (size_t) (in->at - in->start) + 1;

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
