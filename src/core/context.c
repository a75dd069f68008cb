/* Errors, and the memory that a call holds. */
#include "core/context.h"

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

void *
context_allocate_in(Context *cx, void *pool, size_t bytes)
{
	void *block = cx->host->allocate(pool, GREATER(bytes, 1));

	if (block == NULL)
	{
		error_set(cx, STATUS_MEMORY, "out of memory");
		error_detail(cx, "Failed on a request of %zu bytes.", bytes);
	}
	return block;
}

void *
context_allocate(Context *cx, size_t bytes)
{
	if (cx->held_count == MAX_HELD)
	{
		error_set(cx, STATUS_LIMIT, "too many intermediate results");
		return NULL;
	}

	void *block = context_allocate_in(cx, NULL, bytes);

	if (block != NULL)
		cx->held[cx->held_count++] = block;
	return block;
}

static void *
take_block(Context *cx, const void *block)
{
	for (int i = cx->held_count - 1; i >= 0; i--)
		if (cx->held[i] == block)
		{
			void *taken = cx->held[i];

			cx->held[i] = NULL;
			if (i == cx->held_count - 1)
				cx->held_count--;
			return taken;
		}
	return NULL;
}

void
context_keep(Context *cx, const void *block)
{
	take_block(cx, block);
}

void
context_drop(Context *cx, const void *block)
{
	void *taken = take_block(cx, block);

	if (taken != NULL)
		cx->host->release(taken);
}

bool
context_copy(Context *cx, void *out, const void *in, size_t bytes)
{
	const size_t piece = (size_t) 4 << 20;

	for (size_t done = 0; done < bytes; done += piece)
	{
		if (done > 0)
			TRY(context_continue(cx));
		memcpy((char *) out + done, (const char *) in + done, LESSER(piece, bytes - done));
	}
	return true;
}

bool
context_touch(Context *cx, void *block, size_t bytes)
{
	const size_t huge_page = (size_t) 2 << 20;
	/* This much is quick to clear, and quicker to write while each cleared page is in cache. */
	const size_t harmless = (size_t) 96 << 20;

	for (size_t at = harmless; at < bytes; at += huge_page)
	{
		TRY(context_continue(cx));
		((volatile char *) block)[at] = 0;
	}
	return true;
}
