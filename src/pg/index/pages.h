/* Reading, checking and writing the pages of a tensor_flat index. */
#pragma once

#include "pg/call.h"
#include "pg/index/layout.h"

#include "storage/bufmgr.h"
#include "utils/rel.h"

#define NO_LENGTH (-1)

/* What the metapage holds. */
typedef struct FlatMeta
{
	/* Of the vectors. The first one sets it. */
	int32 length;
	uint32 run_count;
	/* The run that was last given a centering. */
	uint32 latest_run;
	/* NULLs have no entries. This is 1 if the table has ever had one, and else 0. */
	uint32 has_nulls;
} FlatMeta;

/* Locks a pinned buffer. Its page must be a sound one of this kind, or that is an error. */
Page page_lock(Relation index, Buffer buffer, int mode, PageKind kind);

/* Replaces a page whole. With `logs`, it goes into the WAL if the index needs that. */
void page_write(Relation index, ForkNumber fork, const PGAlignedBlock *image, bool logs);

void meta_create(Relation index, ForkNumber fork);
FlatMeta meta_read(Relation index);
/* Has `change` edit the metapage under its lock, and returns the result. */
FlatMeta meta_update(Relation index, void (*change)(FlatMeta *meta, const void *argument),
					 const void *argument);

/* Its generation, or 0 if it is being rewritten, or if a crash cut that short. */
uint32 centering_read(Relation index, const Layout *layout, uint32 run, f32 *centering,
					  BufferAccessStrategy strategy);
void centering_write(Relation index, const Layout *layout, uint32 run, const f32 *centering,
					 uint32 generation, bool logs);

/* A group's pages are its high halves' and then its low halves'. The first is its head. */
static inline size_t
group_page_count(const Layout *layout)
{
	return 2 * layout->shape.slices;
}

BlockNumber group_page_block(const Layout *layout, uint32 group, size_t page);
void group_page_start(const Layout *layout, uint32 group, size_t page, Page image);
/* Puts a row's share of that page into it. */
void group_page_put(const Layout *layout, size_t page, Page image, size_t slot, ItemPointer row,
					const RowCode *code);
size_t head_row_count(const Layout *layout, Page head);
