/* The results of a call site for arguments that it has seen, as the inner rows of a join repeat. */
#include "onnx/store/memo.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

/* A scan whose rows never repeat pays for this many entries, or for work_mem. */
#define MOST_ENTRIES 4096
#define BUCKETS 1024

Datum
copy_varlena(MemoryContext memory, Datum value)
{
	MemoryContext before = MemoryContextSwitchTo(memory);
	Datum copy = datumCopy(value, false, -1);

	MemoryContextSwitchTo(before);
	return copy;
}

static bool
is_full(const Memo *memo)
{
	return memo->count >= MOST_ENTRIES || memo->bytes >= (size_t) work_mem * 1024;
}

static bool
has_arguments(const MemoEntry *entry, const NullableDatum *arguments, int count)
{
	for (int i = count - 1; i >= 0; i--)
		TRY(same_stored_value(entry->arguments[i], arguments[i].value));
	return true;
}

MemoEntry *
memo_enter(Memo *memo, const NullableDatum *arguments, int count)
{
	uint32 hash = 0;
	size_t bytes = sizeof(MemoEntry);

	if (memo->has_given_up)
		return NULL;
	for (int i = 0; i < count; i++)
	{
		const unsigned char *value = (const unsigned char *) DatumGetPointer(arguments[i].value);

		bytes += VARSIZE_ANY(value);
		if (!is_stored_value(arguments[i].value) || bytes > (size_t) work_mem * 1024)
			return NULL;
		hash = hash_combine(hash, hash_bytes(value, (int) VARSIZE_ANY(value)));
	}
	if (memo->buckets == NULL)
		memo->buckets = MemoryContextAllocZero(memo->memory, sizeof(MemoEntry *) * BUCKETS);

	MemoEntry **bucket = &memo->buckets[hash % BUCKETS];
	MemoEntry *entry = *bucket;

	while (entry != NULL && !(entry->hash == hash && has_arguments(entry, arguments, count)))
		entry = entry->next;
	memo->has_hit |= entry != NULL && (entry->result != 0 || entry->row >= 0);
	if (entry != NULL || is_full(memo))
		return entry;

	entry = MemoryContextAlloc(memo->memory, sizeof(MemoEntry) + sizeof(Datum) * (size_t) count);
	*entry = (MemoEntry){.next = *bucket, .hash = hash, .row = -1};
	for (int i = 0; i < count; i++)
		entry->arguments[i] = copy_varlena(memo->memory, arguments[i].value);
	*bucket = entry;
	memo->count++;
	memo->bytes += bytes;
	return entry;
}

void
memo_set_result(Memo *memo, MemoEntry *entry, Datum result)
{
	if (entry == NULL || entry->result != 0 || memo->bytes >= (size_t) work_mem * 1024)
		return;
	entry->result = copy_varlena(memo->memory, result);
	memo->bytes += VARSIZE_ANY(DatumGetPointer(result));
}

void
memo_clear(Memo *memo)
{
	MemoryContextReset(memo->memory);
	*memo = (Memo){.memory = memo->memory};
}

void
memo_make_room(Memo *memo)
{
	if (!is_full(memo))
		return;

	bool has_hit = memo->has_hit;

	memo_clear(memo);
	memo->has_given_up = !has_hit;
}
