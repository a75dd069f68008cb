/* Making room in a tensor_flat index. */
#include "pg/index/runs.h"

#include "miscadmin.h"
#include "storage/freespace.h"
#include "storage/indexfsm.h"
#include "storage/lmgr.h"

void
check_vector(Relation index, const Tensor *vector, int32 length)
{
	const char *name = RelationGetRelationName(index);

	if (vector->shape.rank != 1)
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("index \"%s\" takes vectors, not a tensor of shape %s", name,
							   shape_text(&vector->shape).text),
						errhint("To search tensors of any rank, index flatten() of the column.")));
	if (vector->count > MAX_CODED_LENGTH)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("a vector of length %zu is too long for index \"%s\"", vector->count, name),
				 errdetail("The limit is %d.", MAX_CODED_LENGTH)));
	if (length != NO_LENGTH && vector->count != (size_t) length)
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("index \"%s\" takes vectors of length %d, not %zu", name, length,
							   vector->count),
						errdetail("The first vector that it was given set the length."),
						errhint("If the table has no such vectors left, run REINDEX. For several "
								"lengths, make a partial index for each.")));
}

static void
set_first_length(FlatMeta *meta, const void *vector)
{
	if (meta->length == NO_LENGTH)
		meta->length = (int32) ((const Tensor *) vector)->count;
}

FlatMeta
accept_vector(Relation index, const Tensor *vector)
{
	FlatMeta meta = meta_read(index);

	check_vector(index, vector, meta.length);
	if (meta.length == NO_LENGTH)
		meta = meta_update(index, set_first_length, vector);
	check_vector(index, vector, meta.length);
	return meta;
}

static void
set_has_nulls(FlatMeta *meta, const void *unused)
{
	meta->has_nulls = 1;
}

void
note_null(Relation index)
{
	if (meta_read(index).has_nulls == 0)
		meta_update(index, set_has_nulls, NULL);
}

void
extend_for_run(Relation index, const Layout *layout, uint32 run)
{
	BlockNumber end = run_first_block(layout, run + 1);

#if PG_VERSION_NUM >= 160000
	ReleaseBuffer(ExtendBufferedRelTo(BMR_REL(index), MAIN_FORKNUM, NULL, 0, end, RBM_NORMAL));
#else
	LockRelationForExtension(index, ExclusiveLock);
	for (BlockNumber block = RelationGetNumberOfBlocks(index); block < end; block++)
		ReleaseBuffer(ReadBuffer(index, P_NEW));
	UnlockRelationForExtension(index, ExclusiveLock);
#endif
}

void
offer_groups(Relation index, const Layout *layout, uint32 first, uint32 end)
{
	for (uint32 group = first; group < end; group++)
		RecordFreeIndexPage(index, group_block(layout, group, true));
	if (first < end)
		FreeSpaceMapVacuumRange(index, group_block(layout, first, true),
								group_block(layout, end - 1, true) + 1);
}

void
note_full_group(Relation index, const Layout *layout, uint32 group)
{
	RecordUsedIndexPage(index, group_block(layout, group, true));
}

static void
copy_group(Relation index, const Layout *layout, uint32 group, PGAlignedBlock *images, size_t pages)
{
	for (size_t page = 0; page < pages; page++)
	{
		Buffer buffer = ReadBuffer(index, group_page_block(layout, group, page));

		memcpy(&images[page],
			   page_lock(index, buffer, BUFFER_LOCK_SHARE, page == 0 ? PAGE_HEAD : PAGE_CODES),
			   BLCKSZ);
		UnlockReleaseBuffer(buffer);
	}
}

static void
sample_group(const Layout *layout, Coder *coder, PGAlignedBlock *images, u8 *halves)
{
	const CodeShape *shape = &layout->shape;
	RowSummaries rows = head_summaries(layout, images->data);

	for (size_t slot = 0; slot < head_slots(layout, images->data); slot++)
	{
		for (size_t page = 0; page < group_page_count(layout); page++)
			memcpy(halves + page * shape->slice_bytes, page_codes(layout, images[page].data, slot),
				   shape->slice_bytes);
		coder_sample_code(coder, &(RowCode){.norm = rows.norms[slot],
											.step = rows.steps[slot],
											.high = halves,
											.low = halves + shape->padded / 2});
	}
}

/* The latest rows are the best guess at the next. Their codes are near enough to stand for them. */
static void
sample_run(Relation index, const Layout *layout, uint32 run, Coder *coder)
{
	PGAlignedBlock *images = palloc(BLCKSZ * group_page_count(layout));
	u8 *halves = palloc(layout->shape.padded);
	uint32 generation = centering_read(index, layout, run, coder->centering, NULL);

	coder_use_centering(coder);
	for (uint32 i = run_groups(run); generation != 0 && i > 0 && coder->sampled < SAMPLE_ROWS; i--)
	{
		CHECK_FOR_INTERRUPTS();
		copy_group(index, layout, run_first_group(run) + i - 1, images, group_page_count(layout));
		if (((FlatPage *) images)->generation == generation)
			sample_group(layout, coder, images, halves);
	}
	pfree(halves);
	pfree(images);
}

static bool
run_is_empty(Relation index, const Layout *layout, uint32 run)
{
	PGAlignedBlock head;

	for (uint32 group = run_first_group(run); group < run_first_group(run + 1); group++)
	{
		copy_group(index, layout, group, &head, 1);
		TRY(head_row_count(layout, head.data) == 0);
	}
	return true;
}

static void
append_run(Relation index, const Layout *layout, uint32 run)
{
	PGAlignedBlock image;

	extend_for_run(index, layout, run);
	for (uint32 group = run_first_group(run); group < run_first_group(run + 1); group++)
		for (size_t page = 0; page < group_page_count(layout); page++)
		{
			CHECK_FOR_INTERRUPTS();
			group_page_start(layout, group, page, image.data);
			page_write(index, MAIN_FORKNUM, &image, true);
		}
}

/* The first page is written first, so even in a half-written centering none has a later one. */
static uint32
next_generation(Relation index, const Layout *layout, uint32 run)
{
	Buffer buffer = ReadBuffer(index, run_first_block(layout, run));
	uint32 last =
		((FlatPage *) page_lock(index, buffer, BUFFER_LOCK_SHARE, PAGE_CENTERING))->generation;

	UnlockReleaseBuffer(buffer);
	return Max(last + 1, 1);
}

static void
set_latest_run(FlatMeta *meta, const void *run)
{
	meta->latest_run = *(const uint32 *) run;
	meta->run_count = Max(meta->run_count, meta->latest_run + 1);
}

/*
 * Appends a run, or reuses an empty one. An insert may slip a row into it that is coded with the
 * old centering. That group's generation then differs, so a search takes its rows to have no codes.
 */
static void
open_run(Context *cx, Relation index, const Layout *layout, uint32 run, Coder *coder, Vector row)
{
	FlatMeta meta = meta_read(index);
	bool is_new = run == meta.run_count;

	if (is_new || run_is_empty(index, layout, run))
	{
		if (meta.run_count > 0)
			sample_run(index, layout, meta.latest_run, coder);
		CHECK(coder_sample(cx, coder, row));
		coder_choose_centering(coder);
		if (is_new)
			append_run(index, layout, run);
		centering_write(index, layout, run, coder->centering,
						is_new ? 1 : next_generation(index, layout, run), true);
		meta_update(index, set_latest_run, &run);
	}
	RecordUsedIndexPage(index, run_first_block(layout, run));
	offer_groups(index, layout, run_first_group(run), run_first_group(run + 1));
}

/* Sets `block` to what the map offers, and says whether that is a group. */
static bool
find_offer(Relation index, const Layout *layout, BlockNumber *block, uint32 *group)
{
	while ((*block = GetPageWithFreeSpace(index, BLCKSZ / 2)) != InvalidBlockNumber)
	{
		uint32 run = run_of_block(layout, *block);

		/* After a crash the map may be ahead of the index. */
		if (*block != META_BLOCK && run < meta_read(index).run_count &&
			(*block == run_first_block(layout, run) || group_of_block(layout, *block, group)))
			return *block != run_first_block(layout, run);
		RecordUsedIndexPage(index, *block);
	}
	return false;
}

uint32
group_with_room(Context *cx, Relation index, const Layout *layout, Coder *coder, Vector row)
{
	BlockNumber block = InvalidBlockNumber;
	uint32 group = 0;

	if (find_offer(index, layout, &block, &group))
		return group;

	/* One backend opens a run at a time. Those that waited for it then find its groups. */
	LockPage(index, META_BLOCK, ExclusiveLock);
	if (!find_offer(index, layout, &block, &group))
	{
		uint32 run =
			block != InvalidBlockNumber ? run_of_block(layout, block) : meta_read(index).run_count;

		open_run(cx, index, layout, run, coder, row);
		group = run_first_group(run);
	}
	UnlockPage(index, META_BLOCK, ExclusiveLock);
	return group;
}
