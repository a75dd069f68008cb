/* Guessing where a scan's next rows lie. */
#include "pg/lookahead.h"

size_t lookahead_buffer;

/*
 * The page is pinned, since `row` lies in it, but not locked. So nothing on it is trusted: no
 * pointer or length is read from it, and what is found may be dead, hidden or half written.
 */
size_t
lookahead_rows(const Tensor *row, const void **data, size_t most)
{
	size_t position = (uintptr_t) row->stored - (uintptr_t) BufferBlocks;
	size_t header = HEADER_BYTES(row->shape.rank);
	ptrdiff_t size = (ptrdiff_t) DOUBLEALIGN(header + tensor_bytes(row));
	size_t found = 0;

	if (position / BLCKSZ >= (size_t) NBuffers)
		return 0;

	const char *page = (const char *) row->stored - position % BLCKSZ;

	/* A page fills from its end. */
	for (ptrdiff_t at = (ptrdiff_t) (position % BLCKSZ) - size; at >= 0 && found < most;)
		if (memcmp(page + at, row->stored, sizeof(StoredHeader)) == 0)
		{
			data[found++] = page + at + header;
			at -= size;
		}
		else
			at -= ALIGNOF_DOUBLE;
	return found;
}
