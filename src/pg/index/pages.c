/* Reading, checking and writing the pages of a tensor_flat index. */
#include "pg/index/pages.h"

#include "access/generic_xlog.h"
#include "access/xloginsert.h"
#include "miscadmin.h"

#define FLAT_MAGIC 0x544c4654
#define FLAT_VERSION 1

static void
page_start(Page page, PageKind kind, BlockNumber block, size_t end)
{
	FlatPage *own = (FlatPage *) page;

	ASSERT(end >= sizeof(FlatPage) && end <= BLCKSZ); /* NOLINT(bugprone-sizeof-expression) */
	PageInit(page, BLCKSZ, 0);
	((PageHeader) page)->pd_lower = (LocationIndex) end;
	own->magic = FLAT_MAGIC;
	own->version = FLAT_VERSION;
	own->kind = (uint16) kind;
	own->block = block;
}

static __attribute__((noreturn, cold)) void
report_damage(Relation index, BlockNumber block, const char *problem)
{
	ereport(ERROR,
			(errcode(ERRCODE_INDEX_CORRUPTED),
			 errmsg("block %u of index \"%s\" is damaged", block, RelationGetRelationName(index)),
			 errdetail("%s", problem), errhint("Rebuild the index with REINDEX.")));
}

Page
page_lock(Relation index, Buffer buffer, int mode, PageKind kind)
{
	Page page = BufferGetPage(buffer);
	const FlatPage *own = (const FlatPage *) page;
	const PageHeaderData *header = (const PageHeaderData *) page;
	BlockNumber block = BufferGetBlockNumber(buffer);

	LockBuffer(buffer, mode);
	if (own->magic != FLAT_MAGIC)
		report_damage(index, block, "It is not a page of a tensor_flat index.");
	if (own->version != FLAT_VERSION)
		report_damage(
			index, block,
			psprintf("Its format version, %d, is unknown to this release.", own->version));
	if (own->kind != kind || own->block != block)
		report_damage(index, block, "It is not the page that belongs there.");
	if (header->pd_lower < sizeof(FlatPage) || header->pd_lower > BLCKSZ ||
		header->pd_upper != BLCKSZ)
		report_damage(index, block, "Its header is invalid.");
	return page;
}

void
page_write(Relation index, ForkNumber fork, const PGAlignedBlock *image, bool logs)
{
	Buffer buffer =
		ReadBufferExtended(index, fork, ((const FlatPage *) image)->block, RBM_ZERO_AND_LOCK, NULL);
	XLogRecPtr position = PageGetLSN(BufferGetPage(buffer));

	START_CRIT_SECTION();
	memcpy(BufferGetPage(buffer), image, BLCKSZ);
	PageSetLSN(BufferGetPage(buffer), position);
	MarkBufferDirty(buffer);
	if (logs && (fork == INIT_FORKNUM || RelationNeedsWAL(index)))
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

static FlatMeta *
meta_of(Page page)
{
	return (FlatMeta *) (page + sizeof(FlatPage));
}

/* Nobody else can see the index yet, so it is extended without a lock. */
void
meta_create(Relation index, ForkNumber fork)
{
	PGAlignedBlock image;

	if (RelationGetNumberOfBlocksInFork(index, fork) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	ReleaseBuffer(ReadBufferExtended(index, fork, P_NEW, RBM_NORMAL, NULL));
	page_start(image.data, PAGE_META, META_BLOCK, sizeof(FlatPage) + sizeof(FlatMeta));
	*meta_of(image.data) = (FlatMeta){.length = NO_LENGTH};
	page_write(index, fork, &image, true);
}

static FlatMeta
lock_meta(Relation index, Buffer buffer, int mode)
{
	FlatMeta meta = *meta_of(page_lock(index, buffer, mode, PAGE_META));

	/* A run has at least a few blocks, so no sound index comes near this many. */
	if (meta.length < NO_LENGTH || meta.length > MAX_CODED_LENGTH ||
		meta.run_count > (meta.length == NO_LENGTH ? 0 : MaxBlockNumber / 128) ||
		meta.latest_run >= Max(meta.run_count, 1))
		report_damage(index, META_BLOCK, "Its length or its count of runs is invalid.");
	return meta;
}

FlatMeta
meta_read(Relation index)
{
	Buffer buffer = ReadBuffer(index, META_BLOCK);
	FlatMeta meta = lock_meta(index, buffer, BUFFER_LOCK_SHARE);

	UnlockReleaseBuffer(buffer);
	return meta;
}

FlatMeta
meta_update(Relation index, void (*change)(FlatMeta *meta, const void *argument),
			const void *argument)
{
	Buffer buffer = ReadBuffer(index, META_BLOCK);
	FlatMeta meta = lock_meta(index, buffer, BUFFER_LOCK_EXCLUSIVE);
	GenericXLogState *record = GenericXLogStart(index);

	change(&meta, argument);
	*meta_of(GenericXLogRegisterBuffer(record, buffer, 0)) = meta;
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
	return meta;
}

static size_t
centering_share(const Layout *layout, uint32 page)
{
	return Min(CENTERING_PAGE_BYTES, centering_bytes(&layout->shape) - page * CENTERING_PAGE_BYTES);
}

uint32
centering_read(Relation index, const Layout *layout, uint32 run, f32 *centering,
			   BufferAccessStrategy strategy)
{
	uint32 generation = 0;

	for (uint32 i = 0; i < layout->centering_pages; i++)
	{
		Buffer buffer = ReadBufferExtended(index, MAIN_FORKNUM, run_first_block(layout, run) + i,
										   RBM_NORMAL, strategy);
		const FlatPage *page =
			(const FlatPage *) page_lock(index, buffer, BUFFER_LOCK_SHARE, PAGE_CENTERING);

		memcpy((char *) centering + i * CENTERING_PAGE_BYTES, page + 1, centering_share(layout, i));
		generation = i == 0 || page->generation == generation ? page->generation : 0;
		UnlockReleaseBuffer(buffer);
	}
	return generation;
}

void
centering_write(Relation index, const Layout *layout, uint32 run, const f32 *centering,
				uint32 generation, bool logs)
{
	PGAlignedBlock image;

	for (uint32 i = 0; i < layout->centering_pages; i++)
	{
		page_start(image.data, PAGE_CENTERING, run_first_block(layout, run) + i,
				   sizeof(FlatPage) + centering_share(layout, i));
		((FlatPage *) &image)->generation = generation;
		memcpy(image.data + sizeof(FlatPage), (const char *) centering + i * CENTERING_PAGE_BYTES,
			   centering_share(layout, i));
		page_write(index, MAIN_FORKNUM, &image, logs);
	}
}

BlockNumber
group_page_block(const Layout *layout, uint32 group, size_t page)
{
	size_t slices = layout->shape.slices;

	return group_block(layout, group, page < slices) +
		   (BlockNumber) (page < slices ? page : page - slices);
}

void
group_page_start(const Layout *layout, uint32 group, size_t page, Page image)
{
	page_start(image, page == 0 ? PAGE_HEAD : PAGE_CODES, group_page_block(layout, group, page),
			   layout->codes_offset);
}

void
group_page_put(const Layout *layout, size_t page, Page image, size_t slot, ItemPointer row,
			   const RowCode *code)
{
	const CodeShape *shape = &layout->shape;
	const u8 *half = page < shape->slices ? code->high : code->low;
	size_t end = layout->codes_offset + (slot + 1) * shape->slice_bytes;
	PageHeader header = (PageHeader) image;

	ASSERT(slot < layout->group_rows && page < group_page_count(layout));
	memcpy(page_codes(layout, image, slot), half + page % shape->slices * shape->slice_bytes,
		   shape->slice_bytes);
	header->pd_lower = (LocationIndex) Max(header->pd_lower, end);
	if (page > 0)
		return;

	RowSummaries summaries = head_summaries(layout, image);

	summaries.norms[slot] = code->norm;
	summaries.alongs[slot] = code->along;
	summaries.steps[slot] = code->step;
	summaries.sizes[slot] = code->size;
	summaries.coarse_errors[slot] = code->coarse_error;
	summaries.fine_errors[slot] = code->fine_error;
	head_pointers(layout, image)[slot] = *row;
}

size_t
head_row_count(const Layout *layout, Page head)
{
	size_t slots = head_slots(layout, head);
	size_t count = 0;

	for (size_t slot = 0; slot < slots; slot++)
		count += ItemPointerIsValid(&head_pointers(layout, head)[slot]);
	return count;
}
