/* The unit in which a processor fetches memory, and asking for memory before it is needed. */
#pragma once

#include "scalar/portable.h"

#define CACHE_LINE 64

/* The first boundary of a line in a block. */
SCALAR void *
line_start(void *block)
{
	return (char *) block + -(uintptr_t) block % CACHE_LINE;
}

/* A hint: nothing is read, so any address will do. */
SCALAR void
prefetch_bytes(const void *start, size_t bytes)
{
#pragma GCC unroll 2
	for (size_t line = 0; line < bytes; line += CACHE_LINE)
		__builtin_prefetch((const char *) start + line, 0, 2);
}
