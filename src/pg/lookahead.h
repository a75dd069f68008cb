/* Guessing where a scan's next rows lie, for the kernels to prefetch. */
#pragma once

#include "pg/call.h"

#include "kernels/prefetch.h"

#include "miscadmin.h"
#include "storage/bufmgr.h"

/* A tuple's header and a small column. */
#define TUPLE_OVERHEAD 32

extern size_t lookahead_buffer;

/*
 * Takes note of a flat value that is about to be read. If the scan is going through adjacent shared
 * buffers, up or down, the next one holds rows at the same places. Otherwise the next row is just
 * below this one, since a page fills from its end. The processor guesses neither. The kernels fetch
 * the data that lies there, and this the headers of its page and tuple, which the scan reads first.
 */
static inline void
lookahead_note(const struct varlena *value)
{
	size_t buffer = ((uintptr_t) value - (uintptr_t) BufferBlocks) / BLCKSZ;
	ptrdiff_t jump = (ptrdiff_t) (buffer - lookahead_buffer);

	if (buffer >= (size_t) NBuffers)
	{
		if (VARSIZE(value) > BLCKSZ)
			prefetch_distance = PREFETCH_IN_ARRAY;
		return;
	}
	if (jump != 0)
	{
		prefetch_distance = jump == 1 || jump == -1
								? jump * BLCKSZ
								: -(ptrdiff_t) (VARSIZE(value) + TUPLE_OVERHEAD);
		lookahead_buffer = buffer;
		prefetch_ahead(BufferBlocks + buffer * BLCKSZ, 1);
	}
	prefetch_ahead((const char *) value - TUPLE_OVERHEAD, 1);
}

/* For a function whose kernels do not prefetch by themselves, once they have read the row. */
SCALAR void
prefetch_next_row(const Tensor *row)
{
	if (tensor_bytes(row) <= BLCKSZ)
		prefetch_ahead(row->data, tensor_bytes(row));
}
