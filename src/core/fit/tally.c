/* A hash table from texts to numbers, with linear probing. */
#include "core/fit/tally.h"

/* In a sparse table the first probe nearly always ends the search, and so is predicted. */
#define FEWEST_SLOTS 16
#define SPARSE_SLOTS 512

/* Of up to 8 bytes. Two texts of one length have the same word only if they are equal. */
static inline u64
word_of(const char *bytes, size_t length)
{
	u32 first = 0;
	u32 last = 0;

	if (length < sizeof(u32))
		return length == 0 ? 0
						   : (u64) (u8) bytes[0] << 16 | (u64) (u8) bytes[length / 2] << 8 |
								 (u8) bytes[length - 1];
	memcpy(&first, bytes, sizeof(u32));
	memcpy(&last, bytes + length - sizeof(u32), sizeof(u32));
	return (u64) first << 32 | last;
}

/* No two words mix to the same. */
static inline u64
mix(u64 word)
{
	const u64 multiplier = 0x9fb21c651e98df25;

	word *= multiplier;
	word = (word ^ word >> 32) * multiplier;
	return word ^ word >> 32;
}

static inline u64
hash_text(Text text)
{
	u64 hash = text.length;

	for (; text.length > sizeof(u64); text.start += sizeof(u64), text.length -= sizeof(u64))
		hash = mix(hash ^ word_of(text.start, sizeof(u64)));
	return mix(hash ^ word_of(text.start, text.length));
}

/* The text's entry, or else the empty slot for it. A short text's hash is proof enough. */
static inline TallyEntry *
probe(const Tally *tally, Text text, u64 hash)
{
	for (size_t at = hash;; at++)
	{
		TallyEntry *entry = &tally->slots[at & (tally->slot_count - 1)];

		if (entry->text == NULL ||
			(entry->hash == hash && entry->length == text.length &&
			 (text.length <= sizeof(u64) || memcmp(entry->text, text.start, text.length) == 0)))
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
	u64 hash = hash_text(text);

	TRY((tally->slot_count < SPARSE_SLOTS ? 8 : 2) * tally->count < tally->slot_count ||
		grow(cx, pool, tally));

	TallyEntry *entry = probe(tally, text, hash);

	if (entry->text == NULL)
	{
		char *copy = context_allocate_in(cx, pool, text.length + 1);

		TRY(copy != NULL);
		memcpy(copy, text.start, text.length);
		copy[text.length] = '\0';
		*entry = (TallyEntry){copy, text.length, hash, 0};
		tally->count++;
	}
	entry->number += number;
	return true;
}
