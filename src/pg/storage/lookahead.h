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
	/* The part of the next row that prefetch_rest() is to ask for. */
	const char *rest;
	size_t rest_bytes;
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
	if (scan->distance == 0 && position % BLCKSZ <= row_size)
		return;

	const char *next = scan->distance != 0 ? row + scan->distance : row - row_size;
	size_t first_bytes = row_size / 2;

	prefetch_bytes(next, first_bytes);
	scan->rest = next + first_bytes;
	scan->rest_bytes = row_size - first_bytes;
}

/*
 * For when the value has been read. The processor queues only so many requests, and one long burst
 * would hold up the kernel. So half of the next row is asked for before it, and half after.
 */
static inline void
prefetch_rest(Lookahead *scan)
{
	prefetch_bytes(scan->rest, scan->rest_bytes);
	scan->rest_bytes = 0;
}
