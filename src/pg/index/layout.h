/*
 * Where everything lies in a tensor_flat index; docs/formats.md describes the pages.
 *
 * Block 0 is the metapage, and runs follow it. A run has a centering, and groups of rows that are
 * coded with it. A group has a page for each half of each slice of its codes. The first of these,
 * its head, also has the rows' pointers and summaries. A run keeps its high halves together, since
 * most searches read little else. Every position follows from the length of the vectors.
 */
#pragma once

#include "postgres.h"

#include "core/search/codes.h"

#include "storage/block.h"
#include "storage/bufpage.h"
#include "storage/itemptr.h"

#define META_BLOCK 0
#define MAX_SLICES 8

typedef enum PageKind
{
	PAGE_META = 1,
	PAGE_CENTERING,
	PAGE_HEAD,
	PAGE_CODES
} PageKind;

/* Every page starts with this. Its contents end at pd_lower. */
typedef struct FlatPage
{
	char header[SizeOfPageHeaderData];
	uint32 magic;
	uint16 version;
	uint16 kind;
	BlockNumber block;
	/* Of a centering, counting from 1. In a head, of the centering that coded its rows. */
	uint32 generation;
} FlatPage;

#define CENTERING_PAGE_BYTES (BLCKSZ - sizeof(FlatPage))
#define ROW_SUMMARY_BYTES \
	(sizeof(f64) + 2 * sizeof(f32) + 3 * sizeof(bf16) + sizeof(ItemPointerData))
#define MAX_GROUP_ROWS (BLCKSZ / (CODE_UNIT / 2 + ROW_SUMMARY_BYTES))

typedef struct Layout
{
	CodeShape shape;
	size_t group_rows;
	/* Where the codes start in any page of a group. */
	size_t codes_offset;
	uint32 centering_pages;
} Layout;

Layout layout_for(size_t length);

/* The first runs are short, so that a small index is small and soon has a good centering. */
uint32 run_groups(uint32 run);
/* Groups are numbered through the whole index. */
uint32 run_first_group(uint32 run);
uint32 run_of_group(uint32 group);

/* Also the number of blocks that the runs before it take, with the metapage. */
BlockNumber run_first_block(const Layout *layout, uint32 run);
uint32 run_of_block(const Layout *layout, BlockNumber block);

/* The page of a half's first slice. The others follow it. */
BlockNumber group_block(const Layout *layout, uint32 group, bool is_high);
/* False if the block is not the head of a group. */
bool group_of_block(const Layout *layout, BlockNumber block, uint32 *group);

static inline RowSummaries
head_summaries(const Layout *layout, Page head)
{
	size_t rows = layout->group_rows;
	f64 *norms = (f64 *) (head + sizeof(FlatPage));
	f32 *floats = (f32 *) (norms + rows);
	bf16 *halves = (bf16 *) (floats + 2 * rows);

	return (RowSummaries){norms, floats, floats + rows, halves, halves + rows, halves + 2 * rows};
}

/* An empty slot has an invalid pointer. */
static inline ItemPointer
head_pointers(const Layout *layout, Page head)
{
	return (ItemPointer) (head_summaries(layout, head).fine_errors + layout->group_rows);
}

static inline u8 *
page_codes(const Layout *layout, Page page, size_t slot)
{
	return (u8 *) page + layout->codes_offset + slot * layout->shape.slice_bytes;
}

/* The slots up to the last that has ever been used. */
static inline size_t
head_slots(const Layout *layout, Page head)
{
	size_t end = Max(((PageHeader) head)->pd_lower, layout->codes_offset);

	return Min((uint32) (end - layout->codes_offset) / (uint32) layout->shape.slice_bytes,
			   layout->group_rows);
}
