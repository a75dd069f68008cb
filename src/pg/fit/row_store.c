/*
 * The rows of one group of an aggregate.
 *
 * A full buffer stays in memory while the aggregate's memory context is under its share of
 * work_mem, and is otherwise written out and used again. So all the groups of a hash table have one
 * budget. They share a file too, and none has a memory context, a callback or a descriptor of its
 * own.
 */
#include "pg/fit/row_store.h"

#include "commands/tablespace.h"
#include "executor/executor.h"
#include "storage/fd.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

/* Even the first buffer is worth a write. Its size also holds down the groups in a hash table. */
#define FIRST_BUFFER_BYTES ((size_t) 16 << 10)
#define LARGEST_BUFFER_BYTES ((size_t) 256 << 10)
/* The rest is left for the final function. */
#define MEMORY_SHARE 0.5
/* One call of the system reads or writes no more. */
#define PIECE_BYTES ((size_t) 1 << 20)

/* For the groups that one call site keeps in one memory context. It lasts until the query ends. */
typedef struct SpillFile
{
	MemoryContext group_memory;
	File file;
	/* 0 again whenever those groups go. */
	off_t used;
	MemoryContextCallback on_reset;
	bool awaits_reset;
	struct SpillFile *next;
} SpillFile;

static void
reuse_file(void *argument)
{
	SpillFile *spill = argument;

	spill->used = 0;
	spill->awaits_reset = false;
}

/* After an error this is not called, and the resource owner closes the file. */
static void
close_file(Datum argument)
{
	FileClose(((SpillFile *) DatumGetPointer(argument))->file);
}

static SpillFile *
file_for(FunctionCallInfo fcinfo, MemoryContext group_memory)
{
	FitSite *site = fit_site(fcinfo);
	SpillFile *spill = site->files;

	while (spill != NULL && spill->group_memory != group_memory)
		spill = spill->next;
	if (spill == NULL)
	{
		/* The node resets its own expression contexts between groups, and a window has none. */
		EState *query = ((PlanState *) fcinfo->context)->state;

		spill = MemoryContextAlloc(query->es_query_cxt, sizeof(SpillFile));
		PrepareTempTablespaces();
		*spill = (SpillFile){.group_memory = group_memory,
							 .file = OpenTemporaryFile(false),
							 .on_reset = {reuse_file, spill, NULL},
							 .next = site->files};
		RegisterExprContextCallback(CreateExprContext(query), close_file, PointerGetDatum(spill));
		site->files = spill;
	}
	if (!spill->awaits_reset)
		MemoryContextRegisterResetCallback(group_memory, &spill->on_reset);
	spill->awaits_reset = true;
	return spill;
}

static size_t
extent_bytes(const RowStore *store, const Extent *extent)
{
	return extent->count * store->rows.width * dtype_size(extent->dtype);
}

static off_t
write_rows(SpillFile *spill, char *data, size_t bytes)
{
	off_t offset = spill->used;

	for (size_t done = 0; done < bytes; done += PIECE_BYTES)
	{
		int piece = (int) Min(PIECE_BYTES, bytes - done);

		CHECK_FOR_INTERRUPTS();
		if (FileWrite(spill->file, data + done, piece, spill->used, WAIT_EVENT_BUFFILE_WRITE) !=
			piece)
			ereport(ERROR, (errcode_for_file_access(), errmsg("could not write to file \"%s\": %m",
															  FilePathName(spill->file))));
		spill->used += piece;
	}
	return offset;
}

static void
add_extent(RowStore *store, const Extent *extent)
{
	Extent *last = store->extents != NULL ? &store->extents[store->extent_count - 1] : NULL;

	if (last != NULL && last->data == NULL && extent->data == NULL &&
		last->dtype == extent->dtype &&
		last->offset + (off_t) extent_bytes(store, last) == extent->offset)
	{
		last->count += extent->count;
		return;
	}
	if (last == NULL || store->extent_count == store->extent_capacity)
	{
		size_t capacity = Max(2 * store->extent_capacity, 4);

		store->extents = last == NULL ? MemoryContextAlloc(store->memory, capacity * sizeof(Extent))
									  : repalloc_huge(store->extents, capacity * sizeof(Extent));
		store->extent_capacity = capacity;
	}
	store->extents[store->extent_count++] = *extent;
}

void
row_store_make_room(Context *cx, FunctionCallInfo fcinfo, RowStore *store, DType dtype)
{
	Extent full = store->tail;
	size_t row_bytes = store->rows.width * dtype_size(dtype);
	size_t wanted =
		Max(Max(Min(2 * store->tail_bytes, LARGEST_BUFFER_BYTES), FIRST_BUFFER_BYTES), row_bytes);
	f64 needed = (f64) (MemoryContextMemAllocated(store->memory, true) + wanted);
	bool keeps_buffer = needed <= MEMORY_SHARE * work_mem * 1024;

	ASSERT(dtype == DT_f64 || (dtype == DT_f32 && store->rows.dtype == DT_f32));
	if (full.count > 0 && !keeps_buffer)
	{
		store->file = file_for(fcinfo, store->memory);
		full.offset = write_rows(store->file, full.data, extent_bytes(store, &full));
		full.data = NULL;
	}
	if (full.count > 0)
		add_extent(store, &full);
	store->rows.dtype = dtype;
	store->tail = (Extent){store->rows.count, 0, dtype, store->tail.data, 0};
	if (!keeps_buffer && row_bytes <= store->tail_bytes)
		return;
	if (!keeps_buffer && store->tail.data != NULL)
		pfree(store->tail.data);
	store->tail_bytes = 0;
	store->tail.data = context_allocate_in(cx, store->memory, wanted);
	CHECK(store->tail.data != NULL);
	store->tail_bytes = wanted;
}

static const Extent *
extent_of(const RowStore *store, size_t row)
{
	size_t low = 0;

	if (row >= store->tail.first)
		return &store->tail;
	for (size_t high = store->extent_count - 1; low < high;)
	{
		size_t middle = (low + high + 1) / 2;

		if (store->extents[middle].first <= row)
			low = middle;
		else
			high = middle - 1;
	}
	return &store->extents[low];
}

/* This runs inside the core, and so raises no error. */
static bool
read_file(Context *cx, const SpillFile *spill, off_t offset, char *out, size_t bytes)
{
	for (size_t done = 0; done < bytes; done += PIECE_BYTES)
	{
		int piece = (int) Min(PIECE_BYTES, bytes - done);

		TRY(context_continue(cx));
		errno = EIO;
		if (FileRead(spill->file, out + done, piece, offset + (off_t) done,
					 WAIT_EVENT_BUFFILE_READ) != piece)
			return FAIL(cx, STATUS_DAMAGED, "could not read file \"%s\": %s",
						FilePathName(spill->file), strerror(errno));
	}
	return true;
}

/* From the end, since the two overlap. */
static void
widen_in_place(char *data, size_t count)
{
	for (size_t i = count; i-- > 0;)
	{
		f32 narrow = 0;

		memcpy(&narrow, data + i * sizeof(f32), sizeof(f32));
		memcpy(data + i * sizeof(f64), &(f64){narrow}, sizeof(f64));
	}
}

static const void *
read_rows(Context *cx, const TrainingRows *rows, size_t first, size_t count, void *buffer)
{
	const RowStore *store = (const RowStore *) rows;

	ASSERT(count > 0 && first + count <= rows->count);
	for (size_t done = 0; done < count;)
	{
		const Extent *extent = extent_of(store, first + done);
		size_t skipped = first + done - extent->first;
		size_t own = Min(count - done, extent->count - skipped);
		size_t row_bytes = rows->width * dtype_size(extent->dtype);
		char *out = (char *) buffer + done * rows->width * dtype_size(rows->dtype);

		if (own == count && extent->data != NULL && extent->dtype == rows->dtype)
			return extent->data + skipped * row_bytes;
		if (extent->data != NULL
				? !context_copy(cx, out, extent->data + skipped * row_bytes, own * row_bytes)
				: !read_file(cx, store->file, extent->offset + (off_t) (skipped * row_bytes), out,
							 own * row_bytes))
			return NULL;
		if (extent->dtype != rows->dtype)
			widen_in_place(out, own * rows->width);
		done += own;
	}
	return buffer;
}

/* ereport() would serve interrupts, and one of those could jump out of the core. */
static void
report_progress(const char *function, int iteration, const char *measure, f64 value)
{
	HOLD_INTERRUPTS();
	ereport(DEBUG1,
			(errmsg_internal("%s: iteration %d, %s %.9g", function, iteration, measure, value)));
	RESUME_INTERRUPTS();
}

void
row_store_start(RowStore *store, size_t width, MemoryContext memory)
{
	*store = (RowStore){
		.rows = {.width = width, .dtype = DT_f32, .read = read_rows, .report = report_progress},
		.memory = memory,
		.tail.dtype = DT_f32};
}
