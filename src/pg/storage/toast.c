/*
 * Reading values from TOAST tables.
 *
 * For each value, PostgreSQL locks and opens the TOAST table and its index, and descends the index.
 * That takes several times as long as copying a few chunks. But a scan mostly asks for values in
 * the order of their ids. So one descent here reads the index entries of a whole range of ids, a
 * window, and the following values go straight to their heap pages.
 *
 * An entry only says where to look. Each chunk is read under its page's lock, and must be visible
 * and have the expected id, number and size. If anything differs, PostgreSQL fetches the value, and
 * reports any damage.
 *
 * No relation stays open between calls, and no buffer stays pinned. On a primary, a window holds a
 * share lock on its table, so that VACUUM cannot truncate the pages that the entries point to.
 *
 * On a standby that lock would do harm. Replay cancels a query whose lock is in its way. It also
 * swaps an index without waiting for the table's lockers, who learn of that only when they take a
 * new lock. So there each value takes the lock and gives it back, as PostgreSQL's own reads do, and
 * a window lasts until an invalidation message arrives. A truncation sends one.
 */
#include "pg/storage/toast.h"

#include "pg/call.h"

#include "kernels/cache_line.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/heapam.h"
#include "access/heaptoast.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/toast_internals.h"
#include "access/xlog.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "storage/sinval.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/rel.h"
#include "utils/resowner.h"

/* A query may follow several runs of ids: in two tables, or in old rows and updated ones. */
#define WINDOW_COUNT 4
#define MAX_ENTRIES 512
/* A larger value spreads PostgreSQL's overhead over enough chunks. */
#define MAX_VALUE_CHUNKS 64
/* A value continues a window's run if its id is at most this far past the window. */
#define MAX_ID_GAP 32
/* A descent of the index takes about as long as reading this many entries. */
#define ENTRIES_PER_DESCENT 32
/* Few pages hold more chunks than this. */
#define ENTRIES_TO_NEXT_PAGE 12

/* The columns of a TOAST table. The first two are also those of its index. */
enum
{
	CHUNK_ID = 1,
	CHUNK_SEQ,
	CHUNK_DATA
};

typedef struct ChunkEntry
{
	Oid value;
	ItemPointerData tid;
} ChunkEntry;

typedef struct Window
{
	uint64 last_use;
	/* The window closes when this is released. It also owns the lock, if there is one. */
	ResourceOwner owner;
	/* SharedInvalidMessageCounter when the entries were read. */
	uint64 invalidations;
	/* The TOAST table, or InvalidOid. */
	Oid table;
	/* The values that have been read through these entries. */
	int reads;
	/* The entry after those of the last value that was read. */
	int next;
	/* The page that was read last, and the address of the one to be read next, or NULL. */
	BlockNumber block;
	const char *page_ahead;
	/* Whether a page ahead has been found missing from the buffers. */
	bool is_uncached;
	bool holds_lock;
	int count;
	ChunkEntry entries[MAX_ENTRIES];
} Window;

/* The bytes that are wanted of a value, and where they go. */
typedef struct Slice
{
	Oid value;
	size_t value_size;
	size_t begin;
	size_t end;
	char *out;
} Slice;

static Window windows[WINDOW_COUNT];
static uint64 use_count;

static void
close_window(Window *window, bool unlock)
{
	Oid table = window->table;

	window->table = InvalidOid;
	window->count = 0;
	if (unlock && OidIsValid(table) && window->holds_lock)
	{
		ResourceOwner before = CurrentResourceOwner;

		CurrentResourceOwner = window->owner;
		UnlockRelationOid(table, AccessShareLock);
		CurrentResourceOwner = before;
	}
}

/*
 * When a statement or a subtransaction succeeds, its locks would pass to the transaction, so ours
 * are given back first. In any other case PostgreSQL is about to release them.
 */
static void
on_resource_release(ResourceReleasePhase phase, bool is_commit, bool is_top_level, void *unused)
{
	if (phase != RESOURCE_RELEASE_BEFORE_LOCKS)
		return;
	for (Window *window = windows; window < windows + WINDOW_COUNT; window++)
		if (window->owner == CurrentResourceOwner)
			close_window(window, is_commit && !is_top_level);
}

/* The lock does not keep this session from rewriting or truncating the table. */
static void
on_relation_change(Datum unused, Oid relation)
{
	for (Window *window = windows; window < windows + WINDOW_COUNT; window++)
		if (relation == window->table || !OidIsValid(relation))
			window->count = 0;
}

void
toast_install(void)
{
	RegisterResourceReleaseCallback(on_resource_release, NULL);
	CacheRegisterRelcacheCallback(on_relation_change, (Datum) 0);
}

/* The snapshot that PostgreSQL reads chunks with. `space` may be used to hold it. */
static Snapshot
toast_snapshot(SnapshotData *space)
{
#if PG_VERSION_NUM >= 180000
	return get_toast_snapshot();
#else
	init_toast_snapshot(space);
	return space;
#endif
}

static int
chunks_in(size_t bytes)
{
	return (int) ((bytes + TOAST_MAX_CHUNK_SIZE - 1) / TOAST_MAX_CHUNK_SIZE);
}

/* Moves `next` to the value's first entry. False unless there is one for each of its chunks. */
static bool
seek_value(Window *window, const Slice *slice)
{
	const ChunkEntry *entries = window->entries;
	int first = window->next;

	if (window->count == 0 || slice->value < entries[0].value ||
		slice->value > entries[window->count - 1].value)
		return false;
	if (first >= window->count)
		first = window->count - 1;
	while (first > 0 && entries[first - 1].value >= slice->value)
		first--;
	while (entries[first].value < slice->value)
		first++;

	int end = first + chunks_in(slice->value_size);

	if (end > window->count || entries[end - 1].value != slice->value ||
		(end < window->count && entries[end].value == slice->value))
		return false;
	window->next = first;
	return true;
}

static Window *
window_with_value(Oid table, const Slice *slice)
{
	for (Window *window = windows; window < windows + WINDOW_COUNT; window++)
		if (window->table == table && seek_value(window, slice))
			return window;
	return NULL;
}

/*
 * Chooses the window to refill for a value, and how many ids after it to read. A run that has made
 * good use of its window gets one twice as wide. Any other value is looked up alone.
 */
static Window *
window_to_fill(Oid table, const Slice *slice, Oid *ids_ahead)
{
	Window *oldest = windows;

	*ids_ahead = 0;
	for (Window *window = windows; window < windows + WINDOW_COUNT; window++)
	{
		if (window->table == table && window->count > 0)
		{
			Oid gap = slice->value - window->entries[window->count - 1].value;
			Oid width = slice->value - window->entries[0].value;
			int chunks = chunks_in(slice->value_size);

			if (gap <= MAX_ID_GAP)
			{
				if (window->count + (int) gap * chunks <=
					window->reads * (chunks + ENTRIES_PER_DESCENT))
					*ids_ahead = Min(2 * width, (Oid) (MAX_ENTRIES / chunks - 1));
				return window;
			}
		}
		if (window->last_use < oldest->last_use)
			oldest = window;
	}
	return oldest;
}

static void
open_window(Window *window, Oid table)
{
	if (window->table == table)
		return;
	close_window(window, true);
	window->holds_lock = !RecoveryInProgress();
	if (window->holds_lock)
		LockRelationOid(table, AccessShareLock);
	window->table = table;
	window->owner = CurrentResourceOwner;
}

static void
fill_window(Window *window, Relation table, Snapshot snapshot, Oid first, Oid ids_ahead)
{
	Relation *indexes = NULL;
	int index_count = 0;
	int valid = toast_open_indexes(table, AccessShareLock, &indexes, &index_count);
	int key_count = ids_ahead == 0 ? 1 : 2;
	ScanKeyData keys[2];

	if (ids_ahead == 0)
		ScanKeyInit(&keys[0], CHUNK_ID, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(first));
	else
	{
		ScanKeyInit(&keys[0], CHUNK_ID, BTGreaterEqualStrategyNumber, F_OIDGE,
					ObjectIdGetDatum(first));
		ScanKeyInit(&keys[1], CHUNK_ID, BTLessEqualStrategyNumber, F_OIDLE,
					ObjectIdGetDatum(first + Min(ids_ahead, OID_MAX - first)));
	}

#if PG_VERSION_NUM >= 180000
	IndexScanDesc scan = index_beginscan(table, indexes[valid], snapshot, NULL, key_count, 0);
#else
	IndexScanDesc scan = index_beginscan(table, indexes[valid], snapshot, key_count, 0);
#endif

	scan->xs_want_itup = ids_ahead > 0;
	index_rescan(scan, keys, key_count, NULL, 0);
	window->count = window->next = window->reads = 0;
	window->block = InvalidBlockNumber;
	window->is_uncached = false;
	window->invalidations = SharedInvalidMessageCounter;
	while (window->count < MAX_ENTRIES && index_getnext_tid(scan, ForwardScanDirection) != NULL)
	{
		bool is_null = false;
		Oid value = scan->xs_want_itup ? DatumGetObjectId(index_getattr(
											 scan->xs_itup, CHUNK_ID, scan->xs_itupdesc, &is_null))
									   : first;

		window->entries[window->count++] = (ChunkEntry){value, scan->xs_heaptid};
	}
	index_endscan(scan);
	toast_close_indexes(indexes, index_count, AccessShareLock);
}

/* The data of chunk `number`, or NULL if the tuple is not that chunk. */
static const char *
chunk_data(HeapTuple tuple, TupleDesc columns, const Slice *slice, int number)
{
	size_t size = Min(TOAST_MAX_CHUNK_SIZE, slice->value_size - number * TOAST_MAX_CHUNK_SIZE);
	bool is_null = false;

	if (HeapTupleHasNulls(tuple) ||
		DatumGetObjectId(fastgetattr(tuple, CHUNK_ID, columns, &is_null)) != slice->value ||
		DatumGetInt32(fastgetattr(tuple, CHUNK_SEQ, columns, &is_null)) != number)
		return NULL;

	Pointer data = DatumGetPointer(fastgetattr(tuple, CHUNK_DATA, columns, &is_null));

	return !VARATT_IS_EXTENDED(data) && VARSIZE(data) - VARHDRSZ == size ? VARDATA(data) : NULL;
}

static BlockNumber
block_of(const ChunkEntry *entry)
{
	return ItemPointerGetBlockNumber(&entry->tid);
}

/*
 * Finds the buffer of the page that the entries lead to after the one at `position`. Once a page
 * is not in a buffer, the rest are not looked up: each miss costs a system call.
 */
static void
find_page_ahead(Window *window, Relation table, int position)
{
	const ChunkEntry *entry = &window->entries[position];
	const ChunkEntry *end = &window->entries[Min(window->count, position + ENTRIES_TO_NEXT_PAGE)];

	if (window->block == block_of(entry))
		return;
	window->block = block_of(entry);
	window->page_ahead = NULL;
	/* A value's short last chunk may have been put on an earlier page, which was read already. */
	while (entry < end && block_of(entry) <= window->block)
		entry++;
	if (entry >= end || window->is_uncached)
		return;

	Buffer buffer = PrefetchBuffer(table, MAIN_FORKNUM, block_of(entry)).recent_buffer;

	window->is_uncached = BufferIsInvalid(buffer);
	if (window->is_uncached)
		return;
	window->page_ahead = BufferGetPage(buffer);
	prefetch_bytes(window->page_ahead, 1);
}

/*
 * Copies the wanted bytes of chunk `number` from a locked page. False if it is not there.
 *
 * Waiting for memory takes longer than all the rest. So each copy asks the processor for the same
 * part of the page ahead. That page is not pinned, and is never read through this address.
 */
static bool
copy_chunk(const Window *window, Relation table, Buffer buffer, Snapshot snapshot,
		   const Slice *slice, int number)
{
	ItemPointerData tid = window->entries[window->next + number].tid;
	HeapTupleData tuple;

	if (!heap_hot_search_buffer(&tid, table, buffer, snapshot, &tuple, NULL, true))
		return false;

	const char *data = chunk_data(&tuple, RelationGetDescr(table), slice, number);

	if (data == NULL)
		return false;

	size_t start = number * TOAST_MAX_CHUNK_SIZE;
	size_t from = Max(start, slice->begin);
	size_t bytes = Min(start + TOAST_MAX_CHUNK_SIZE, slice->end) - from;
	const char *source = data + (from - start);

	memcpy(slice->out + (from - slice->begin), source, bytes);
	if (window->page_ahead != NULL)
		prefetch_bytes(window->page_ahead + (source - BufferGetPage(buffer)) - CACHE_LINE,
					   bytes + CACHE_LINE);
	return true;
}

/* False if one of the value's entries does not lead to its chunk. */
static bool
copy_chunks(Window *window, Relation table, Snapshot snapshot, const Slice *slice)
{
	const ChunkEntry *entries = &window->entries[window->next];
	int number = (int) (slice->begin / TOAST_MAX_CHUNK_SIZE);
	int end = chunks_in(slice->end);
	bool found = true;

	ASSERT(window->next >= 0 && window->next + end <= window->count);
	while (found && number < end)
	{
		Buffer buffer = ReadBuffer(table, block_of(&entries[number]));

		prefetch_bytes(BufferGetPage(buffer), 1);
		prefetch_bytes(BufferGetPage(buffer) + BLCKSZ - 1, 1);
		find_page_ahead(window, table, window->next + number);
		LockBuffer(buffer, BUFFER_LOCK_SHARE);
#if PG_VERSION_NUM < 170000
		TestForOldSnapshot(snapshot, table, BufferGetPage(buffer));
#endif
		do
			found = copy_chunk(window, table, buffer, snapshot, slice, number++);
		while (found && number < end && block_of(&entries[number]) == window->block);
		UnlockReleaseBuffer(buffer);
	}
	return found;
}

static bool
read_through_window(Oid table_id, const Slice *slice)
{
	Window *window = window_with_value(table_id, slice);
	bool has_entries = window != NULL;
	Oid ids_ahead = 0;

	if (!has_entries)
	{
		window = window_to_fill(table_id, slice, &ids_ahead);
		open_window(window, table_id);
	}
	window->last_use = ++use_count;

	LOCKMODE lock = window->holds_lock ? NoLock : AccessShareLock;
	Relation table = table_open(table_id, lock);
	SnapshotData space;
	Snapshot snapshot = toast_snapshot(&space);

	if (!window->holds_lock && window->invalidations != SharedInvalidMessageCounter)
		window->count = 0;
	has_entries &= window->count > 0;
	if (!has_entries && table->rd_tableam == GetHeapamTableAmRoutine())
	{
		fill_window(window, table, snapshot, slice->value, ids_ahead);
		has_entries = seek_value(window, slice);
	}

	bool found = has_entries && copy_chunks(window, table, snapshot, slice);

	window->next += chunks_in(slice->value_size);
	window->reads++;
	table_close(table, lock);
	return found;
}

void
fetch_toasted(const struct varatt_external *pointer, size_t offset, size_t bytes, void *out)
{
	Slice slice = {pointer->va_valueid, VARATT_EXTERNAL_GET_EXTSIZE(*pointer), offset,
				   offset + bytes, out};

	ASSERT(slice.end <= slice.value_size);
	if (bytes == 0)
		return;
	CHECK_FOR_INTERRUPTS();
	if (chunks_in(slice.value_size) <= MAX_VALUE_CHUNKS &&
		read_through_window(pointer->va_toastrelid, &slice))
		return;

	Relation table = table_open(pointer->va_toastrelid, AccessShareLock);

	/* This takes a varlena, but writes only past its length word. */
	table_relation_fetch_toast_slice(table, slice.value, (int32) slice.value_size, (int32) offset,
									 (int32) bytes, (struct varlena *) ((char *) out - VARHDRSZ));
	table_close(table, AccessShareLock);
}
