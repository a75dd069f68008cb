/*
 * Where this connection last found an index's pages in shared buffers.
 *
 * Looking a page up in PostgreSQL's table of buffers waits for memory several times, and would be a
 * third of a search. ReadRecentBuffer needs only to check that a buffer still holds the page.
 *
 * It does not raise the buffer's usage count, which matters once buffers are being reused. So when
 * a page is found to have moved, the next few searches read in the ordinary way.
 */
#include "pg/index/recent.h"

#include "core/base/assert.h"
#include "kernels/cache_line.h"

#include "pgstat.h"
#include "storage/buf_internals.h"

#define ORDINARY_SEARCHES (2 * BM_MAX_USAGE_COUNT)

/* This is the index's rd_amcache, which PostgreSQL frees whenever it reloads the index. */
typedef struct RecentBuffers
{
	uint32 ordinary_searches;
	BlockNumber blocks;
	Buffer buffers[FLEXIBLE_ARRAY_MEMBER];
} RecentBuffers;

void
recent_start_search(Relation index, BlockNumber blocks)
{
	RecentBuffers *recent = index->rd_amcache;

	if (recent != NULL && recent->blocks >= blocks)
	{
		recent->ordinary_searches -= recent->ordinary_searches > 0;
		return;
	}

	RecentBuffers *longer = MemoryContextAllocExtended(
		index->rd_indexcxt, sizeof(RecentBuffers) + sizeof(Buffer) * blocks,
		MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

	if (recent != NULL)
	{
		memcpy(longer, recent, sizeof(RecentBuffers) + sizeof(Buffer) * recent->blocks);
		pfree(recent);
	}
	longer->blocks = blocks;
	index->rd_amcache = longer;
}

static bool
pin_if_unmoved(Relation index, BlockNumber block, Buffer buffer)
{
#if PG_VERSION_NUM >= 160000
	return ReadRecentBuffer(index->rd_locator, MAIN_FORKNUM, block, buffer);
#else
	return ReadRecentBuffer(index->rd_node, MAIN_FORKNUM, block, buffer);
#endif
}

Buffer
recent_read(Relation index, BlockNumber block)
{
	RecentBuffers *recent = index->rd_amcache;

	if (recent == NULL || block >= recent->blocks)
		return ReadBuffer(index, block);

	Buffer buffer = recent->buffers[block];

	ASSERT(!RelationUsesLocalBuffers(index));
	if (block + 1 < recent->blocks && recent->buffers[block + 1] != InvalidBuffer)
		prefetch_bytes(GetBufferDescriptor(recent->buffers[block + 1] - 1), 1);
	if (buffer != InvalidBuffer && recent->ordinary_searches == 0 &&
		pin_if_unmoved(index, block, buffer))
	{
		pgstat_count_buffer_read(index);
		pgstat_count_buffer_hit(index);
		return buffer;
	}
	recent->buffers[block] = ReadBuffer(index, block);
	if (buffer != InvalidBuffer && buffer != recent->buffers[block])
		recent->ordinary_searches = ORDINARY_SEARCHES;
	return recent->buffers[block];
}
