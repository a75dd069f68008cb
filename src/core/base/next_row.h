/*
 * Prefetching the row that the next call will read, where the caller has said in the Context.
 *
 * A processor queues only so many requests, so one long burst stalls it. It is quicker to spread
 * them through the work on the present row. The caller prefetches whatever is left at the end.
 */
#pragma once

#include "core/base/context.h"
#include "kernels/cache_line.h"

/* Prefetches the first of `parts` equal parts of what is left. */
static inline void
prefetch_next_row(Context *cx, unsigned parts)
{
	if (cx->next_row_bytes == 0)
		return;

	size_t bytes = (u32) cx->next_row_bytes / parts;

	prefetch_bytes(cx->next_row, bytes);
	cx->next_row += bytes;
	cx->next_row_bytes -= bytes;
}

/*
 * For a kernel that prefetches as it reads `bytes` at `data`: hands it as much of the next row, and
 * returns how far ahead that lies. It is 0 if there is not so much left.
 */
static inline ptrdiff_t
claim_next_row(Context *cx, const void *data, size_t bytes)
{
	/* Kernels do not prefetch for the last few elements. */
	bytes -= bytes % (2 * CACHE_LINE);
	if (cx->next_row_bytes <= bytes)
		return 0;
	cx->next_row += bytes;
	cx->next_row_bytes -= bytes;
	return (ptrdiff_t) ((uintptr_t) cx->next_row - bytes - (uintptr_t) data);
}
