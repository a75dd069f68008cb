/*
 * Guessing which row a scan will reach next, so that it can be prefetched. The processor does not
 * guess that itself, since a page fills from its end. A wrong guess changes no result.
 *
 * A processor queues only so many requests, so one long burst stalls it. Half of the next row is
 * therefore prefetched before the work on the present one, and the rest after it.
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
	/* What is still to be prefetched of the next row. */
	const char *rest;
	size_t rest_bytes;
} Lookahead;

/*
 * For a value that is about to be read. If the scan is going through adjacent shared buffers, up or
 * down, the next buffer holds rows at the same places. Otherwise the next row is just below this.
 */
static inline void
guess_next_row(Lookahead *scan, const struct varlena *value)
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
	size_t half = TYPEALIGN(CACHE_LINE, row_size / 2);

	prefetch_bytes(next, half);
	scan->rest = next + half;
	scan->rest_bytes = row_size - Min(half, row_size);
}

/* For a value that has been read. */
static inline void
finish_prefetch(Lookahead *scan)
{
	prefetch_bytes(scan->rest, scan->rest_bytes);
	scan->rest_bytes = 0;
}
