/* A hash table from texts to numbers, with linear probing. */
#include "core/fit/tally.h"

#define FEWEST_SLOTS 4

static u32
hash_text(Text text)
{
	const u64 multiplier = 0x9fb21c651e98df25;
	u64 hash = text.length;
	u64 word = 0;
	size_t i = 0;

	for (; i + sizeof(word) <= text.length; i += sizeof(word))
	{
		memcpy(&word, text.start + i, sizeof(word));
		hash = (hash ^ word) * multiplier;
		hash ^= hash >> 29;
	}
	for (word = 0; i < text.length; i++)
		word = word << 8 | (u8) text.start[i];
	hash = (hash ^ word) * multiplier;
	return (u32) ((hash ^ hash >> 32) * multiplier >> 32);
}

/* The text's entry, or else the empty slot for it. */
static TallyEntry *
probe(const Tally *tally, Text text, u32 hash)
{
	for (size_t at = hash;; at++)
	{
		TallyEntry *entry = &tally->slots[at & (tally->slot_count - 1)];

		if (entry->text == NULL || (entry->hash == hash && entry->length == text.length &&
									memcmp(entry->text, text.start, text.length) == 0))
			return entry;
	}
}

const TallyEntry *
tally_find(const Tally *tally, Text text)
{
	const TallyEntry *entry = tally->count > 0 ? probe(tally, text, hash_text(text)) : NULL;

	return entry != NULL && entry->text != NULL ? entry : NULL;
}

static bool
move_entries(Context *cx, const Tally *from, const Tally *to)
{
	TRY(context_clear(cx, to->slots, to->slot_count * sizeof(TallyEntry)));
	for (size_t i = 0; i < from->slot_count; i++)
	{
		const TallyEntry *entry = &from->slots[i];

		TRY(context_continue_at(cx, i));
		if (entry->text != NULL)
			*probe(to, (Text){entry->text, entry->length}, entry->hash) = *entry;
	}
	return true;
}

static bool
grow(Context *cx, void *pool, Tally *tally)
{
	Tally larger = {tally->count, GREATER(2 * tally->slot_count, FEWEST_SLOTS), NULL};

	larger.slots = context_allocate_in(cx, pool, larger.slot_count * sizeof(TallyEntry));
	TRY(larger.slots != NULL);
	if (!move_entries(cx, tally, &larger))
	{
		cx->host->release(larger.slots);
		return false;
	}
	if (tally->slots != NULL)
		cx->host->release(tally->slots);
	*tally = larger;
	return true;
}

bool
tally_add(Context *cx, void *pool, Tally *tally, Text text, i64 number)
{
	u32 hash = hash_text(text);

	ASSERT(text.length <= UINT32_MAX);
	TRY(2 * tally->count < tally->slot_count || grow(cx, pool, tally));

	TallyEntry *entry = probe(tally, text, hash);

	if (entry->text == NULL)
	{
		char *copy = context_allocate_in(cx, pool, text.length + 1);

		TRY(copy != NULL);
		memcpy(copy, text.start, text.length);
		copy[text.length] = '\0';
		*entry = (TallyEntry){copy, (u32) text.length, hash, 0};
		tally->count++;
	}
	entry->number += number;
	return true;
}
