/* Reading a tensor_flat index for one query: its rows' bounds, and their pointers. */
#include "pg/index/reader.h"

#include "pg/index/recent.h"

#include "kernels/cache_line.h"

#include "miscadmin.h"
#if PG_VERSION_NUM >= 170000
#include "storage/read_stream.h"
#endif

#define NO_RUN PG_UINT32_MAX
#define DENSE_SHARE 0.2F
#define DENSE_GROUPS 7

IndexReader *
reader_create(Relation index, Snapshot snapshot, const FlatMeta *meta, Metric metric,
			  const Tensor *query)
{
	BEGIN_CALL(cx);
	IndexReader *reader = palloc(sizeof(IndexReader));
	Layout layout = layout_for((size_t) Max(meta->length, 0));
	BlockNumber blocks = run_first_block(&layout, meta->run_count);
	bool is_shared = !RelationUsesLocalBuffers(index);

	if (blocks > RelationGetNumberOfBlocks(index))
		ereport(ERROR, (errcode(ERRCODE_INDEX_CORRUPTED),
						errmsg("index \"%s\" is shorter than its metapage says",
							   RelationGetRelationName(index)),
						errhint("Rebuild the index with REINDEX.")));
	*reader = (IndexReader){.index = index,
							.snapshot = snapshot,
							.layout = layout,
							.run_count = meta->run_count,
							.run = NO_RUN,
							.centering = palloc(centering_bytes(&layout.shape))};
	/* Half of the blocks are high halves. */
	if (is_shared && blocks / 2 > (BlockNumber) NBuffers / 4 * 3)
		reader->strategy = GetAccessStrategy(BAS_BULKREAD);
	else if (is_shared)
		recent_start_search(index, blocks);
	CHECK(code_query_create(cx, CurrentMemoryContext, layout.shape.length, metric, query,
							&reader->query));
	CHECK(candidates_create(cx, CurrentMemoryContext, run_first_group(meta->run_count),
							layout.group_rows, &reader->candidates));
	return reader;
}

static void
prepare_run(Context *cx, IndexReader *reader, uint32 run)
{
	if (reader->run == run || !reader->query->has_bounds)
		return;
	reader->run = run;
	reader->generation =
		centering_read(reader->index, &reader->layout, run, reader->centering, reader->strategy);
	CHECK(reader->generation == 0 || code_query_center(cx, reader->query, reader->centering));
}

static Buffer
read_block(const IndexReader *reader, BlockNumber block, bool is_high)
{
#if PG_VERSION_NUM >= 170000
	/* The stream also gives the blocks that a group without codes does not ask for. */
	while (is_high && reader->stream != NULL)
	{
		Buffer buffer = read_stream_next_buffer(reader->stream, NULL);

		ASSERT(BufferIsValid(buffer) && BufferGetBlockNumber(buffer) <= block);
		if (BufferGetBlockNumber(buffer) == block)
			return buffer;
		ReleaseBuffer(buffer);
	}
#endif
	if (reader->strategy == NULL)
		return recent_read(reader->index, block);
	return ReadBufferExtended(reader->index, MAIN_FORKNUM, block, RBM_NORMAL, reader->strategy);
}

static void
drop_page_ahead(IndexReader *reader, bool is_high)
{
	if (BufferIsValid(reader->ahead[is_high]))
		ReleaseBuffer(reader->ahead[is_high]);
	reader->ahead[is_high] = InvalidBuffer;
}

static Buffer
pin_page(IndexReader *reader, BlockNumber block, bool is_high)
{
	Buffer buffer = reader->ahead[is_high];

	if (BufferIsValid(buffer) && BufferGetBlockNumber(buffer) == block)
	{
		reader->ahead[is_high] = InvalidBuffer;
		return buffer;
	}
	return read_block(reader, block, is_high);
}

/* A page to prefetch while another is worked on. Its block is invalid if there is none. */
typedef struct Upcoming
{
	BlockNumber block;
	bool is_high;
} Upcoming;

static const Upcoming nothing_upcoming = {InvalidBlockNumber, false};

/* Waiting for memory is most of a search's time, so each product prefetches the next one's page. */
static void
multiply_page(IndexReader *reader, Page page, i32 *products, size_t slots, size_t slice,
			  bool is_high, Upcoming upcoming)
{
	const Layout *layout = &reader->layout;
	Page next = page;

	if (BlockNumberIsValid(upcoming.block))
	{
		Buffer buffer = pin_page(reader, upcoming.block, upcoming.is_high);

		drop_page_ahead(reader, upcoming.is_high);
		reader->ahead[upcoming.is_high] = buffer;
		next = BufferGetPage(buffer);
		prefetch_bytes(next, upcoming.is_high ? layout->codes_offset : 1);
	}
	code_query_multiply(reader->query, products, page_codes(layout, page, 0), slots, slice, is_high,
						page_codes(layout, next, 0));
}

/* One group, while its head is locked. */
typedef struct GroupReading
{
	Page head;
	RowSummaries summaries;
	size_t slots;
	/* The first block of each half: low, and then high. */
	BlockNumber blocks[2];
	i32 products[MAX_GROUP_ROWS + BOUND_LANES];
	f32 bounds[MAX_GROUP_ROWS + BOUND_LANES];
} GroupReading;

static void
multiply_half(IndexReader *reader, GroupReading *group, bool is_high, Upcoming after)
{
	size_t slices = reader->layout.shape.slices;

	for (size_t slice = 0; slice < slices; slice++)
	{
		BlockNumber block = group->blocks[is_high] + (BlockNumber) slice;
		bool is_head = is_high && slice == 0;
		Buffer buffer = is_head ? InvalidBuffer : pin_page(reader, block, is_high);
		Page page =
			is_head ? group->head : page_lock(reader->index, buffer, BUFFER_LOCK_SHARE, PAGE_CODES);

		multiply_page(reader, page, group->products, group->slots, slice, is_high,
					  slice + 1 < slices ? (Upcoming){block + 1, is_high} : after);
		if (!is_head)
			UnlockReleaseBuffer(buffer);
	}
}

/* Adds the low halves of only the listed rows. */
static void
multiply_some_rows(IndexReader *reader, GroupReading *group, const u32 *slots, size_t count)
{
	for (size_t slice = 0; slice < reader->layout.shape.slices; slice++)
	{
		Buffer buffer = pin_page(reader, group->blocks[false] + (BlockNumber) slice, false);
		Page page = BufferGetPage(buffer);

		for (size_t i = 0; i < count; i++)
			prefetch_bytes(page_codes(&reader->layout, page, slots[i]),
						   reader->layout.shape.slice_bytes);
		page_lock(reader->index, buffer, BUFFER_LOCK_SHARE, PAGE_CODES);
		for (size_t i = 0; i < count; i++)
		{
			const u8 *row = page_codes(&reader->layout, page, slots[i]);

			code_query_multiply(reader->query, &group->products[slots[i]], row, 1, slice, false,
								row);
		}
		UnlockReleaseBuffer(buffer);
	}
}

/* Locks the head, and says whether the rows' codes can be used. */
static bool
open_group(IndexReader *reader, uint32 number, GroupReading *group, Buffer *head)
{
	const Layout *layout = &reader->layout;

	CHECK_FOR_INTERRUPTS();
	group->blocks[true] = group_block(layout, number, true);
	group->blocks[false] =
		group->blocks[true] + run_groups(run_of_group(number)) * (uint32) layout->shape.slices;
	*head = pin_page(reader, group->blocks[true], true);
	group->head = page_lock(reader->index, *head, BUFFER_LOCK_SHARE, PAGE_HEAD);
#if PG_VERSION_NUM < 170000
	TestForOldSnapshot(reader->snapshot, reader->index, group->head);
#endif
	group->summaries = head_summaries(layout, group->head);
	group->slots = head_slots(layout, group->head);
	memset(group->products, 0, sizeof(i32) * (group->slots + BOUND_LANES));
	return group->slots > 0 && reader->generation != 0 &&
		   ((FlatPage *) group->head)->generation == reader->generation;
}

static BoundedRows
bound_slots(const IndexReader *reader, GroupReading *group, bool is_fine)
{
	return code_query_bound(reader->query, group->bounds, group->products, &group->summaries,
							is_fine, 0, group->slots);
}

/* What the pass over all rows carries from group to group. */
typedef struct FirstPass
{
	Smallest nearest;
	/*
	 * The share of rows that coarse bounds did not rule out, in the last few groups that had them.
	 */
	f32 near_share;
	/* While that is large, this many groups go straight to fine bounds before one tries again. */
	uint32 dense_groups;
} FirstPass;

/* Gives fine bounds to the rows that may be near. False, with none given, if those are many. */
static bool
refine_near_rows(IndexReader *reader, FirstPass *pass, GroupReading *group, CandidateGroup *own)
{
	u32 near[MAX_GROUP_ROWS];
	f32 least = INFINITY;
	size_t count = 0;

	for (u32 slot = 0; slot < group->slots; slot++)
		if (group->bounds[slot] < pass->nearest.limit)
			near[count++] = slot;
		else
			least = group->bounds[slot] < least ? group->bounds[slot] : least;
	pass->near_share += (f32) count / (f32) group->slots / 4;
	if (count * 3 > group->slots)
		return false;
	own->least = own->least_coarse = least;
	multiply_some_rows(reader, group, near, count);
	for (size_t i = 0; i < count; i++)
	{
		f32 fine[BOUND_LANES];

		code_query_bound(reader->query, fine, group->products, &group->summaries, true, near[i],
						 near[i] + 1);
		group->bounds[near[i]] = fine[0];
		own->least = LESSER(own->least, fine[0]);
		smallest_offer(&pass->nearest, fine[0]);
	}
	return true;
}

/* Returns how many of the slots have rows. */
static size_t
bound_by_codes(IndexReader *reader, FirstPass *pass, GroupReading *group, CandidateGroup *own,
			   Upcoming next_head)
{
	BoundedRows bounded;

	if (pass->dense_groups > 0)
	{
		pass->dense_groups--;
		multiply_half(reader, group, true, (Upcoming){group->blocks[false], false});
	}
	else
	{
		multiply_half(reader, group, true, next_head);
		bounded = bound_slots(reader, group, false);
		own->least = own->least_coarse = bounded.least;
		pass->near_share *= 0.75F;

		bool is_done =
			bounded.least >= pass->nearest.limit || refine_near_rows(reader, pass, group, own);

		pass->dense_groups = pass->near_share > DENSE_SHARE ? DENSE_GROUPS : 0;
		if (is_done)
			return bounded.count;
	}
	multiply_half(reader, group, false, next_head);
	bounded = bound_slots(reader, group, true);
	own->least = bounded.least;
	own->least_coarse = INFINITY;
	for (size_t slot = 0; bounded.least < pass->nearest.limit && slot < group->slots; slot++)
		smallest_offer(&pass->nearest, group->bounds[slot]);
	return bounded.count;
}

/* Returns how many of the slots have rows. */
static size_t
bound_without_codes(GroupReading *group, CandidateGroup *own)
{
	size_t rows = 0;

	for (size_t slot = 0; slot < group->slots; slot++)
	{
		group->bounds[slot] = group->summaries.norms[slot] < 0 ? NAN : -INFINITY;
		rows += !isnan(group->bounds[slot]);
	}
	own->least = rows > 0 ? -INFINITY : INFINITY;
	own->least_coarse = INFINITY;
	return rows;
}

static void
bound_group(IndexReader *reader, FirstPass *pass, uint32 number, bool is_last)
{
	Buffer head = InvalidBuffer;
	GroupReading group;
	bool has_codes = open_group(reader, number, &group, &head);
	Upcoming next_head = {group.blocks[true] + (BlockNumber) reader->layout.shape.slices, true};
	CandidateGroup own = {.slots = (u32) group.slots};
	size_t rows = has_codes ? bound_by_codes(reader, pass, &group, &own,
											 is_last ? nothing_upcoming : next_head)
							: bound_without_codes(&group, &own);

	UnlockReleaseBuffer(head);
	candidates_add_group(reader->candidates, number, own, group.bounds, rows);
}

#if PG_VERSION_NUM >= 170000
static BlockNumber
next_stream_block(ReadStream *stream, void *argument, void *unused)
{
	IndexReader *reader = argument;

	return reader->stream_next < reader->stream_end ? reader->stream_next++ : InvalidBlockNumber;
}
#endif

/* A stream reads many blocks with one system call. For blocks in buffers it only adds time. */
static void
bound_run(Context *cx, IndexReader *reader, FirstPass *pass, uint32 run)
{
	uint32 first = run_first_group(run);
	uint32 end = run_first_group(run + 1);

	prepare_run(cx, reader, run);
#if PG_VERSION_NUM >= 170000
	reader->stream_next = group_block(&reader->layout, first, true);
	reader->stream_end = group_block(&reader->layout, first, false);
	if (reader->strategy != NULL)
		reader->stream =
			read_stream_begin_relation(READ_STREAM_FULL, reader->strategy, reader->index,
									   MAIN_FORKNUM, next_stream_block, reader, 0);
#endif
	for (uint32 group = first; group < end; group++)
		bound_group(reader, pass, group, group + 1 == end);
	drop_page_ahead(reader, false);
	drop_page_ahead(reader, true);
#if PG_VERSION_NUM >= 170000
	if (reader->stream != NULL)
		read_stream_end(reader->stream);
	reader->stream = NULL;
#endif
}

void
reader_bound_runs(IndexReader *reader, pg_atomic_uint32 *next_run, size_t nearest)
{
	BEGIN_CALL(cx);
	FirstPass pass = {0};

	CHECK(smallest_start(cx, nearest, &pass.nearest));
	for (uint32 run = 0; (run = pg_atomic_fetch_add_u32(next_run, 1)) < reader->run_count;)
		bound_run(cx, reader, &pass, run);
	context_release(cx, 0);
}

bool
reader_refine(IndexReader *reader, f32 limit)
{
	BEGIN_CALL(cx);
	Candidates *candidates = reader->candidates;
	bool found = false;

	ASSERT(limit < INFINITY);
	for (uint32 number = 0; number < candidates->group_count; number++)
	{
		Buffer head = InvalidBuffer;
		GroupReading group;

		if (candidates->groups[number].least_coarse > limit)
			continue;
		prepare_run(cx, reader, run_of_group(number));

		bool has_codes = open_group(reader, number, &group, &head);

		if (has_codes)
		{
			multiply_half(reader, &group, true, (Upcoming){group.blocks[false], false});
			multiply_half(reader, &group, false, nothing_upcoming);
			bound_slots(reader, &group, true);
		}
		UnlockReleaseBuffer(head);
		candidates_refine_group(candidates, number, group.bounds, has_codes ? group.slots : 0);
		found = true;
	}
	return found;
}

size_t
reader_take(IndexReader *reader, f32 limit, ItemPointerData *pointers)
{
	size_t count = 0;

	for (uint32 number = 0; number < reader->candidates->group_count; number++)
	{
		u32 slots[MAX_GROUP_ROWS];
		size_t taken = candidates_take(reader->candidates, number, limit, slots);

		if (taken == 0)
			continue;
		CHECK_FOR_INTERRUPTS();

		Buffer buffer = read_block(reader, group_block(&reader->layout, number, true), true);
		const ItemPointerData *rows = head_pointers(
			&reader->layout, page_lock(reader->index, buffer, BUFFER_LOCK_SHARE, PAGE_HEAD));

		/* VACUUM may have emptied a slot since it was bounded. */
		for (size_t i = 0; i < taken; i++)
			if (ItemPointerIsValid(&rows[slots[i]]))
				pointers[count++] = rows[slots[i]];
		UnlockReleaseBuffer(buffer);
	}
	return count;
}
