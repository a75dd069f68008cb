/* The memory that a call holds. */
#include "core/base/context.h"

/* Copied or cleared between two checks for interrupts. */
#define PIECE_BYTES ((size_t) 4 << 20)

void *
context_allocate_in(Context *cx, void *pool, size_t bytes)
{
	void *block = cx->host->allocate(pool, GREATER(bytes, 1));

	ASSERT((uintptr_t) block % 8 == 0);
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
	ASSERT(cx->held_count >= 0 && cx->held_count <= MAX_HELD);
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
	for (size_t done = 0; done < bytes; done += PIECE_BYTES)
	{
		TRY(done == 0 || context_continue(cx));
		memcpy((char *) out + done, (const char *) in + done, LESSER(PIECE_BYTES, bytes - done));
	}
	return true;
}

bool
context_clear(Context *cx, void *out, size_t bytes)
{
	for (size_t done = 0; done < bytes; done += PIECE_BYTES)
	{
		TRY(done == 0 || context_continue(cx));
		memset((char *) out + done, 0, LESSER(PIECE_BYTES, bytes - done));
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
