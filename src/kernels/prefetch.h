/* Fetching memory before it is needed. */
#pragma once

#include "scalar/portable.h"

#define CACHE_LINE 64

/* The first boundary of a line in a block. */
SCALAR void *
line_start(void *block)
{
	return (char *) block + -(uintptr_t) block % CACHE_LINE;
}

/* Far enough on in a long array for the memory to arrive in time. */
#define PREFETCH_IN_ARRAY 8192

/*
 * How far from what is being read is what will be read soon. A caller that goes through many short
 * arrays may say where the next ones lie. It is only a hint, and no result depends on it.
 */
extern ptrdiff_t prefetch_distance __attribute__((visibility("hidden")));

SCALAR void
prefetch_ahead(const void *data, size_t bytes)
{
	uintptr_t ahead = (uintptr_t) data + (uintptr_t) prefetch_distance;

#pragma GCC unroll 2
	for (size_t line = 0; line < bytes; line += CACHE_LINE)
		__builtin_prefetch((const void *) (ahead + line), 0, 2);
}
