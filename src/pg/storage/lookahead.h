/*
 * Asking the processor for the rows that a scan will reach next. It does not guess them itself,
 * since a page fills from its end. These are hints: no memory is read, and no result changes.
 */
#pragma once

#include "pg/call.h"

#include "kernels/cache_line.h"

#include "miscadmin.h"
#include "storage/bufmgr.h"

/* A tuple's header and a small column. */
#define TUPLE_OVERHEAD 32

/* What one call site has seen of a scan. It starts as zeros. */
typedef struct Lookahead
{
	size_t buffer;
	/* In bytes, to the buffer that will be next; 0 if that is not known. */
	ptrdiff_t distance;
} Lookahead;

static inline void
prefetch_bytes(const char *start, size_t bytes)
{
#pragma GCC unroll 2
	for (size_t line = 0; line < bytes; line += CACHE_LINE)
		__builtin_prefetch(start + line, 0, 2);
}

/*
 * For a value that is about to be read. If the scan is going through adjacent shared buffers, up or
 * down, the next buffer holds rows at the same places. Otherwise the next row is just below this.
 */
static inline void
prefetch_next_row(Lookahead *scan, const struct varlena *value)
{
	size_t position = (uintptr_t) value - (uintptr_t) BufferBlocks;
	size_t buffer = position / BLCKSZ;

	if (buffer >= (size_t) NBuffers)
		return;

	const char *row = (const char *) value - TUPLE_OVERHEAD;
	size_t row_size = VARSIZE_ANY(value) + TUPLE_OVERHEAD;
	ptrdiff_t step = (ptrdiff_t) (buffer - scan->buffer);

	if (step != 0)
	{
		scan->buffer = buffer;
		scan->distance = step == 1 || step == -1 ? step * BLCKSZ : 0;
		prefetch_bytes(BufferBlocks + buffer * BLCKSZ + scan->distance, 1);
	}
	if (scan->distance != 0)
		prefetch_bytes(row + scan->distance, row_size);
	else if (position % BLCKSZ > row_size)
		prefetch_bytes(row - row_size, row_size);
}
