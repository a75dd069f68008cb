/* Fetching memory before it is needed. */
#pragma once

#include "scalar/portable.h"

#define CACHE_LINE 64

/*
 * Asks for the memory 8 kB on, while this is worked on. That is either later in a long array, or
 * the next database page, which holds the short arrays that a scan comes to next.
 */
SCALAR void
prefetch_ahead(const void *data, size_t bytes)
{
#pragma GCC unroll 2
	for (size_t line = 0; line < bytes; line += CACHE_LINE)
		__builtin_prefetch((const void *) ((uintptr_t) data + 8192 + line), 0, 2);
}
