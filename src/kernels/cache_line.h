/* The unit in which a processor fetches memory. */
#pragma once

#include "scalar/portable.h"

#define CACHE_LINE 64

/* The first boundary of a line in a block. */
SCALAR void *
line_start(void *block)
{
	return (char *) block + -(uintptr_t) block % CACHE_LINE;
}
