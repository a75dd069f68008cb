/* Describing an error. */
#include "core/base/context.h"

#include <stdarg.h>
#include <stdio.h>

#define FORMAT_INTO(buffer, format)                                  \
	do                                                               \
	{                                                                \
		va_list arguments;                                           \
                                                                     \
		va_start(arguments, format);                                 \
		(void) vsnprintf(buffer, sizeof(buffer), format, arguments); \
		va_end(arguments);                                           \
	} while (0)

void
error_set(Context *cx, Status status, const char *format, ...)
{
	cx->error.status = status;
	cx->error.detail[0] = '\0';
	cx->error.hint[0] = '\0';
	FORMAT_INTO(cx->error.message, format);
}

void
error_detail(Context *cx, const char *format, ...)
{
	FORMAT_INTO(cx->error.detail, format);
}

void
error_hint(Context *cx, const char *format, ...)
{
	FORMAT_INTO(cx->error.hint, format);
}

Excerpt
excerpt(const char *text, size_t length)
{
	Excerpt piece = {{0}};
	size_t shown = LESSER(length, 32);

	for (size_t i = 0; i < shown; i++)
	{
		char c = text[i];

		piece.text[i] = (char) (c >= ' ' && c <= '~' ? c : c >= '\t' && c <= '\r' ? ' ' : '?');
	}
	if (shown < length)
		memcpy(piece.text + shown, "...", 4);
	return piece;
}
