/*
 * A tensor argument at one call site, detoasted and converted once if it repeats between rows.
 *
 * A value is recognised by all of its bytes as they arrive: a TOAST pointer, a compressed value or
 * a flat one. Its address proves nothing, and nor does its being a parameter, since PL/pgSQL
 * changes those under a call site that lives on.
 */
#include "pg/storage/operand_cache.h"

#include "pg/arguments.h"
#include "pg/lookahead.h"
#include "pg/settings.h"

#include "core/executor/gpu.h"

#include "access/detoast.h"
#include "access/xact.h"
#include "nodes/primnodes.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"

/* Enough for a join that takes turns among a few sets of weights. */
#define ENTRY_COUNT 8
#define MIN_FLAT_BYTES 2048
#define MAX_FLAT_MISSES 4
/* No dtype converts to one that is wider by more than this. */
#define MAX_WIDENING 8

/* A TOAST pointer can come to mean another value, but only after one of these has changed. */
typedef struct Epoch
{
	uint64 events;
	SubTransactionId subtransaction;
	CommandId command;
	TransactionId xmin;
	TransactionId xmax;
} Epoch;

typedef struct Entry
{
	/* NULL if the entry is free. For a flat value, it is `value` itself. */
	struct varlena *key;
	/* NULL if the value was seen just once, and some time ago. */
	struct varlena *value;
	bool repeated;
	size_t charged;
	Memo memo;
} Entry;

typedef struct CacheEntries
{
	MemoryContextCallback on_reset;
	Epoch epoch;
	int newest;
	Entry entries[ENTRY_COUNT];
} CacheEntries;

static size_t bytes_charged;
static uint64 events;
static uint64 last_identity;

static void
count_transaction_event(XactEvent event, void *unused)
{
	events++;
}

static void
count_relation_change(Datum unused, Oid relation)
{
	events++;
}

void
operand_cache_install(void)
{
	RegisterXactCallback(count_transaction_event, NULL);
	CacheRegisterRelcacheCallback(count_relation_change, (Datum) 0);
}

static Epoch
present_epoch(void)
{
	Epoch epoch = {events, GetCurrentSubTransactionId(), GetCurrentCommandId(false), 0, 0};

	if (ActiveSnapshotSet())
	{
		epoch.xmin = GetActiveSnapshot()->xmin;
		epoch.xmax = GetActiveSnapshot()->xmax;
	}
	return epoch;
}

static size_t
bytes_left(void)
{
	size_t limit = (size_t) operand_cache_limit * 1024;

	return limit - Min(limit, bytes_charged);
}

static void
charge(Entry *entry, size_t bytes)
{
	bytes_charged += bytes - entry->charged;
	entry->charged = bytes;
}

static void
drop_value(Entry *entry)
{
	if (entry->key == entry->value)
		entry->key = NULL;
	if (entry->value != NULL)
		pfree(entry->value);
	if (entry->memo.converted != NULL)
		pfree(entry->memo.converted);
	charge(entry, 0);
	*entry = (Entry){.key = entry->key};
}

static void
drop_entry(Entry *entry)
{
	drop_value(entry);
	if (entry->key != NULL)
		pfree(entry->key);
	entry->key = NULL;
}

static void
refund_all(void *entries)
{
	for (int i = 0; i < ENTRY_COUNT; i++)
		charge(&((CacheEntries *) entries)->entries[i], 0);
}

void
operand_cache_start(OperandCache *cache, FunctionCallInfo fcinfo, int n, MemoryContext memory)
{
	Node *source = argument_expression(fcinfo, n);

	*cache = (OperandCache){
		.memory = memory,
		.constant = source != NULL && IsA(source, Const),
		.constant_memo = {.identity = ++last_identity, .pool = memory},
		.watch_flat = source != NULL && (IsA(source, Param) || IsA(source, Var)),
	};
}

static void
drop_all(OperandCache *cache)
{
	for (int i = 0; i < ENTRY_COUNT; i++)
		drop_entry(&cache->entries->entries[i]);
}

static CacheEntries *
valid_entries(OperandCache *cache)
{
	Epoch epoch = present_epoch();

	if (cache->entries == NULL)
	{
		cache->entries = MemoryContextAllocZero(cache->memory, sizeof(CacheEntries));
		cache->entries->on_reset = (MemoryContextCallback){refund_all, cache->entries, NULL};
		MemoryContextRegisterResetCallback(cache->memory, &cache->entries->on_reset);
	}
	if (memcmp(&epoch, &cache->entries->epoch, sizeof(epoch)) != 0)
		drop_all(cache);
	cache->entries->epoch = epoch;
	return cache->entries;
}

static Entry *
find_entry(CacheEntries *all, const struct varlena *given)
{
	size_t size = VARSIZE_ANY(given);

	for (Entry *entry = all->entries; entry < all->entries + ENTRY_COUNT; entry++)
		if (entry->key != NULL && VARSIZE_ANY(entry->key) == size &&
			memcmp(entry->key, given, size) == 0)
			return entry;
	return NULL;
}

/* Only the key of a value that did not repeat is kept, so a scan holds one value at a time. */
static Entry *
add_entry(OperandCache *cache, const struct varlena *given)
{
	CacheEntries *all = cache->entries;

	if (!all->entries[all->newest].repeated)
		drop_value(&all->entries[all->newest]);
	all->newest = (all->newest + 1) % ENTRY_COUNT;

	Entry *entry = &all->entries[all->newest];

	drop_entry(entry);
	entry->key =
		memcpy(MemoryContextAlloc(cache->memory, VARSIZE_ANY(given)), given, VARSIZE_ANY(given));
	return entry;
}

/* NULL if the value is too large to keep, or is not to be kept yet. */
static Entry *
load_entry(Context *cx, OperandCache *cache, Datum datum)
{
	struct varlena *given = (struct varlena *) DatumGetPointer(datum);
	size_t size = toast_raw_datum_size(datum);
	Entry *entry = find_entry(valid_entries(cache), given);
	bool seen = entry != NULL;

	if (seen && entry->value != NULL)
	{
		statistics.cache_hits++;
		entry->repeated = true;
		return entry;
	}
	if (size > bytes_left())
		drop_all(cache);
	if (size > bytes_left())
		return NULL;
	if (!seen || entry->key == NULL)
		entry = add_entry(cache, given);
	if (!seen && cache->wants_expendable && VARATT_IS_EXTENDED(given))
		return NULL;
	entry->value = VARATT_IS_EXTENDED(given) ? flat_value(cx, datum, cache->memory) : entry->key;
	entry->repeated = seen;
	entry->memo = (Memo){.identity = ++last_identity, .pool = cache->memory};
	charge(entry, size);
	return entry;
}

/*
 * Recognising a flat value reads all of it. That stops if values do not repeat, or if a call has
 * had the Memo and converted nothing with it, unless every operand is being sent to a GPU.
 */
static void
review_flat_watch(OperandCache *cache, const Entry *entry, DType dtype)
{
	const Memo *memo = &entry->memo;
	bool useful = memo->room == 0 || (memo->converted != NULL && memo->converted_dtype != dtype) ||
				  (backend_host.gpu != NULL && backend_host.gpu->forced);

	cache->flat_misses = entry->repeated ? 0 : cache->flat_misses + 1;
	cache->watch_flat = useful && cache->flat_misses < MAX_FLAT_MISSES;
}

static bool
fetch_cached(Context *cx, OperandCache *cache, Datum datum, Operand *operand)
{
	Entry *entry = load_entry(cx, cache, datum);

	if (entry == NULL)
		return false;

	size_t size = VARSIZE(entry->value);

	CHECK(tensor_open(cx, entry->value, size, &operand->tensor));
	if (entry->key == entry->value)
		review_flat_watch(cache, entry, operand->tensor.dtype);
	if (!entry->repeated)
	{
		lookahead_note(entry->value);
		return true;
	}
	if (entry->memo.converted != NULL)
		charge(entry, size + operand->tensor.count * dtype_size(entry->memo.converted_dtype));
	else
		entry->memo.room = Min(bytes_left(), size * MAX_WIDENING);
	operand->memo = &entry->memo;
	return true;
}

static struct varlena *
unpack_short(OperandCache *cache, const struct varlena *given)
{
	size_t size = VARSIZE_SHORT(given) - VARHDRSZ_SHORT;
	struct varlena *value = (struct varlena *) cache->unpacked;

	SET_VARSIZE(value, size + VARHDRSZ);
	memcpy((char *) value + VARHDRSZ, VARDATA_SHORT(given), size);
	return value;
}

void
operand_cache_fetch(Context *cx, OperandCache *cache, Datum datum, Operand *operand)
{
	struct varlena *given = (struct varlena *) DatumGetPointer(datum);

	operand->kind = OPERAND_TENSOR;
	operand->memo = NULL;
	operand->expendable = false;
	if (likely(!VARATT_IS_EXTENDED(given) && (uintptr_t) given % sizeof(f64) == 0))
	{
		bool may_repeat = datum == cache->last_flat && VARSIZE(given) >= MIN_FLAT_BYTES;

		cache->last_flat = datum;
		if (!cache->constant)
			lookahead_note(given);
		if (unlikely(may_repeat) && cache->watch_flat && fetch_cached(cx, cache, datum, operand))
			return;
		CHECK(tensor_open(cx, given, VARSIZE(given), &operand->tensor));
		if (cache->constant)
		{
			cache->constant_memo.room = (size_t) operand_cache_limit * 1024;
			operand->memo = &cache->constant_memo;
		}
	}
	else if (VARATT_IS_SHORT(given) && !VARATT_IS_EXTERNAL(given))
	{
		given = unpack_short(cache, given);
		CHECK(tensor_open(cx, given, VARSIZE(given), &operand->tensor));
	}
	else if (!(VARATT_IS_EXTERNAL_ONDISK(given) || VARATT_IS_COMPRESSED(given)) ||
			 !fetch_cached(cx, cache, datum, operand))
	{
		open_datum(cx, datum, &operand->tensor);
		operand->expendable = true;
	}
}
