/*
 * Tensor arguments that repeat from call to call, kept detoasted and converted.
 *
 * A value is recognised by all of its bytes as they arrive: a TOAST pointer, a compressed value or
 * a flat one. Its address proves nothing, and nor does its being a parameter, since PL/pgSQL
 * changes those under a call site that lives on.
 *
 * The cache belongs to the connection and not to a call site, because a query inside a SQL function
 * has new call sites each time it runs. It is emptied when the transaction ends.
 */
#include "pg/storage/operand_cache.h"

#include "pg/settings.h"
#include "pg/storage/fetch.h"

#include "core/offload/gpu.h"

#include "access/detoast.h"
#include "access/xact.h"
#include "common/hashfn.h"
#include "lib/ilist.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#define BUCKETS 256
#define MAX_IDLE_ENTRIES 64
#define MIN_FLAT_BYTES 2048
#define MAX_FLAT_MISSES 4

typedef struct CacheEntry
{
	CacheAccount account;
	/* For a flat value, `key` is `value` itself. */
	struct varlena *key;
	struct varlena *value;
	uint32 hash;
	uint64 epoch;
	int pins;
	dlist_node in_bucket;
	dlist_node in_idle;
} CacheEntry;

static dlist_head buckets[BUCKETS];
/* The entries that no call site has pinned, the most recently used first. */
static dlist_head idle;
static int idle_count;
static size_t bytes_held;
static uint64 last_identity;
/* The hashes of values that call sites have missed on their first fetch. */
static uint32 first_misses[BUCKETS];

/*
 * A TOAST pointer can come to mean another value only after its table was rewritten, or after the
 * old value became removable. The epoch advances whenever either may have happened.
 */
static uint64 epoch;
static TransactionId epoch_xmin;

static void
free_entry(CacheEntry *entry)
{
	dlist_delete(&entry->in_bucket);
	bytes_held -= entry->account.bytes;
	MemoryContextDelete(entry->account.cached.pool);
}

static void
evict_oldest(void)
{
	CacheEntry *entry = dlist_tail_element(CacheEntry, in_idle, &idle);

	dlist_delete(&entry->in_idle);
	idle_count--;
	free_entry(entry);
}

static void
advance_epoch(void)
{
	epoch++;
	while (idle_count > 0)
		evict_oldest();
}

static void
on_transaction_event(XactEvent event, void *unused)
{
	advance_epoch();
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *unused)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		advance_epoch();
}

static void
on_relation_change(Datum unused, Oid relation)
{
	advance_epoch();
}

void
operand_cache_install(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
	CacheRegisterRelcacheCallback(on_relation_change, (Datum) 0);
}

static bool
make_room(size_t bytes)
{
	size_t limit = (size_t) operand_cache_limit * 1024;

	while (bytes <= limit && bytes_held + bytes > limit && idle_count > 0)
		evict_oldest();
	return bytes_held + bytes <= limit;
}

static bool
reserve(CachedOperand *cached, size_t bytes)
{
	if (!make_room(bytes))
		return false;
	((CacheAccount *) cached)->bytes += bytes;
	bytes_held += bytes;
	return true;
}

static CacheAccount
new_account(MemoryContext memory)
{
	return (CacheAccount){{++last_identity, memory, reserve, NULL}, 0};
}

static void
unpin(OperandSource *source)
{
	CacheEntry *entry = source->pinned;

	source->pinned = NULL;
	if (entry == NULL || --entry->pins > 0)
		return;
	if (entry->epoch != epoch || entry->key == entry->value)
	{
		free_entry(entry);
		return;
	}
	dlist_push_head(&idle, &entry->in_idle);
	if (++idle_count > MAX_IDLE_ENTRIES)
		evict_oldest();
}

static void
end_source(void *argument)
{
	OperandSource *source = argument;

	unpin(source);
	bytes_held -= source->literal.bytes;
}

void
operand_source_start(OperandSource *source, const Node *argument, MemoryContext memory)
{
	*source = (OperandSource){
		.is_literal = argument != NULL && IsA(argument, Const),
		.literal = new_account(memory),
		.watches_flat = argument != NULL && (IsA(argument, Param) || IsA(argument, Var)),
		.on_reset = {end_source, source, NULL},
	};
	MemoryContextRegisterResetCallback(memory, &source->on_reset);
}

static bool
entry_matches(const CacheEntry *entry, const struct varlena *given)
{
	return entry->epoch == epoch && VARSIZE_ANY(entry->key) == VARSIZE_ANY(given) &&
		   memcmp(entry->key, given, VARSIZE_ANY(given)) == 0;
}

/* Pins the entry for this value, if there is one. */
static bool
pin_existing(OperandSource *source, const struct varlena *given, uint32 hash)
{
	dlist_iter each;

	dlist_foreach(each, &buckets[hash % BUCKETS])
	{
		CacheEntry *entry = dlist_container(CacheEntry, in_bucket, each.cur);

		if (entry->hash == hash && entry_matches(entry, given))
		{
			if (entry->pins++ == 0)
			{
				dlist_delete(&entry->in_idle);
				idle_count--;
			}
			unpin(source);
			source->pinned = entry;
			return true;
		}
	}
	return false;
}

/* Pins a new entry, unless the cache has no room for the value. */
static bool
pin_new(Context *cx, OperandSource *source, struct varlena *given, uint32 hash)
{
	size_t size = toast_raw_datum_size(PointerGetDatum(given));

	unpin(source);
	if (!make_room(size))
		return false;

	/* Until the entry is complete, an error frees it with the memory of the call. */
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "tensor operand", ALLOCSET_SMALL_SIZES);
	CacheEntry *entry = MemoryContextAlloc(memory, sizeof(CacheEntry));

	*entry = (CacheEntry){.account = new_account(memory), .hash = hash, .epoch = epoch, .pins = 1};
	entry->key = memcpy(MemoryContextAlloc(memory, VARSIZE_ANY(given)), given, VARSIZE_ANY(given));
	entry->value = flat_value(cx, PointerGetDatum(entry->key), memory);
	entry->account.bytes = size;
	bytes_held += size;
	MemoryContextSetParent(memory, TopMemoryContext);
	dlist_push_head(&buckets[hash % BUCKETS], &entry->in_bucket);
	source->pinned = entry;
	return true;
}

/*
 * A value enters the cache when a call site sees it again. A new call site has no history, so it
 * goes by what other new ones have seen. Two old sites that read the same column admit nothing.
 */
static bool
was_seen_before(OperandSource *source, uint32 hash)
{
	bool seen = false;

	for (int i = 0; i < RECENT_VALUES; i++)
		seen |= source->recent[i] == hash;
	if (source->misses == 0)
	{
		seen |= first_misses[hash % BUCKETS] == hash + (uint32) epoch;
		first_misses[hash % BUCKETS] = hash + (uint32) epoch;
	}
	source->recent[source->misses++ % RECENT_VALUES] = hash;
	return seen;
}

uint64
toast_pointer_epoch(void)
{
	if (epoch_xmin != TransactionXmin)
		advance_epoch();
	epoch_xmin = TransactionXmin;
	return epoch;
}

/* For a TOAST pointer or a compressed value. */
static bool
pin_stored(Context *cx, OperandSource *source, struct varlena *given)
{
	(void) toast_pointer_epoch();
	if (source->pinned == NULL || !entry_matches(source->pinned, given))
	{
		uint32 hash = hash_bytes((const unsigned char *) given, (int) VARSIZE_ANY(given));

		if (!pin_existing(source, given, hash))
			return was_seen_before(source, hash) && pin_new(cx, source, given, hash);
	}
	statistics.cache_hits++;
	return true;
}

/* Comparing a flat value reads all of it. That pays only if it saves a cast or a transfer. */
static bool
is_worth_comparing(const Host *host, const CacheEntry *entry)
{
	DType own = (DType) ((const StoredHeader *) entry->value)->dtype;
	const CachedConversion *conversion = entry->account.cached.conversions;

	return (conversion != NULL && conversion->dtype != own) ||
		   (host->gpu != NULL && host->gpu->forced);
}

/* For a flat value that lies where the last one did. */
static __attribute__((noinline)) bool
pin_flat(Context *cx, OperandSource *source, struct varlena *given)
{
	if (source->pinned != NULL && entry_matches(source->pinned, given))
	{
		source->flat_misses = 0;
		source->watches_flat = is_worth_comparing(cx->host, source->pinned);
		statistics.cache_hits++;
		return true;
	}
	source->watches_flat = ++source->flat_misses < MAX_FLAT_MISSES;
	return pin_new(cx, source, given, 0);
}

static void
open_pinned(Context *cx, const OperandSource *source, Operand *operand)
{
	CacheEntry *entry = source->pinned;

	CHECK(tensor_open(cx, entry->value, VARSIZE(entry->value), &operand->tensor));
	operand->cached = &entry->account.cached;
}

static struct varlena *
unpack_short(OperandSource *source, const struct varlena *given)
{
	const size_t piece = 16;
	size_t size = VARSIZE_SHORT(given) - VARHDRSZ_SHORT;
	struct varlena *value = (struct varlena *) source->unpacked;

	SET_VARSIZE(value, size + VARHDRSZ);
	if (size < piece)
	{
		memcpy(VARDATA(value), VARDATA_SHORT(given), size);
		return value;
	}

	/*
	 * For one short memcpy, GCC emits "rep movs", which takes longer than a distance does. Pieces
	 * that end on the copy's boundaries can also be read back without waiting for the stores.
	 */
	memcpy(VARDATA(value), VARDATA_SHORT(given), piece);
	for (size_t done = piece - VARHDRSZ; done < size; done += piece)
	{
		size_t at = LESSER(done, size - piece);

		memcpy(VARDATA(value) + at, VARDATA_SHORT(given) + at, piece);
	}
	return value;
}

static inline void
fetch_flat(Context *cx, OperandSource *source, struct varlena *given, Operand *operand)
{
	bool may_repeat =
		PointerGetDatum(given) == source->last_flat && VARSIZE(given) >= MIN_FLAT_BYTES;

	source->last_flat = PointerGetDatum(given);
	if (source->is_literal)
		operand->cached = &source->literal.cached;
	else
		guess_next_row(&source->lookahead, given);
	if (unlikely(may_repeat) && source->watches_flat && pin_flat(cx, source, given))
		open_pinned(cx, source, operand);
	else
		CHECK(tensor_open(cx, given, VARSIZE(given), &operand->tensor));
}

void
operand_fetch(Context *cx, OperandSource *source, Datum datum, Operand *operand)
{
	struct varlena *given = (struct varlena *) DatumGetPointer(datum);

	operand->kind = OPERAND_TENSOR;
	operand->cached = NULL;
	operand->may_overwrite = false;
	if (likely(!VARATT_IS_EXTENDED(given) && (uintptr_t) given % sizeof(f64) == 0))
		fetch_flat(cx, source, given, operand);
	else if (VARATT_IS_SHORT(given) && !VARATT_IS_EXTERNAL(given))
	{
		guess_next_row(&source->lookahead, given);
		given = unpack_short(source, given);
		CHECK(tensor_open(cx, given, VARSIZE(given), &operand->tensor));
	}
	else if ((VARATT_IS_EXTERNAL_ONDISK(given) || VARATT_IS_COMPRESSED(given)) &&
			 pin_stored(cx, source, given))
		open_pinned(cx, source, operand);
	else
	{
		open_datum(cx, datum, &operand->tensor);
		operand->may_overwrite = true;
	}
}
