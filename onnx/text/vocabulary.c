/* A set of tokens, sorted by their bytes. */
#include "onnx/text/vocabulary.h"

#include "miscadmin.h"

void
vocabulary_start(Vocabulary *vocabulary, int capacity)
{
	*vocabulary = (Vocabulary){.entries = palloc(sizeof(VocabularyEntry) * (size_t) capacity)};
	initStringInfo(&vocabulary->bytes);
}

void
vocabulary_add(Vocabulary *vocabulary, Piece token, i32 value)
{
	ASSERT(value >= 0);
	CHECK_FOR_INTERRUPTS();
	vocabulary->entries[vocabulary->count++] =
		(VocabularyEntry){vocabulary->bytes.len, (int) token.length, value};
	appendBinaryStringInfo(&vocabulary->bytes, token.text, (int) token.length);
}

static int
compare_bytes(const VocabularyEntry *a, const VocabularyEntry *b, const char *bytes)
{
	int order = memcmp(bytes + a->start, bytes + b->start, (size_t) Min(a->length, b->length));

	return order != 0 ? order : a->length - b->length;
}

/* Equal tokens stay in the order in which they were added. */
static int
compare_entries(const void *left, const void *right, void *bytes)
{
	const VocabularyEntry *a = left;
	const VocabularyEntry *b = right;
	int order = compare_bytes(a, b, bytes);

	CHECK_FOR_INTERRUPTS();
	return order != 0 ? order : a->start - b->start;
}

/*
 * The first of a prefix's tokens whose next byte is at least `byte`. One that has none is before
 * all.
 */
static int
lower_bound(const Vocabulary *vocabulary, Prefix prefix, int byte)
{
	while (prefix.first < prefix.end)
	{
		int middle = prefix.first + (prefix.end - prefix.first) / 2;
		const VocabularyEntry *entry = &vocabulary->entries[middle];

		if (entry->length > prefix.length &&
			(u8) vocabulary->bytes.data[entry->start + prefix.length] >= byte)
			prefix.end = middle;
		else
			prefix.first = middle + 1;
	}
	return prefix.first;
}

void
vocabulary_finish(Vocabulary *vocabulary)
{
	VocabularyEntry *entries = vocabulary->entries;
	int kept = 0;

	qsort_arg(entries, (size_t) vocabulary->count, sizeof(VocabularyEntry), compare_entries,
			  vocabulary->bytes.data);
	for (int i = 0; i < vocabulary->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (i + 1 == vocabulary->count ||
			compare_bytes(&entries[i], &entries[i + 1], vocabulary->bytes.data) != 0)
			entries[kept++] = entries[i];
	}
	vocabulary->count = kept;
	for (int byte = 0; byte < (int) lengthof(vocabulary->firsts); byte++)
		vocabulary->firsts[byte] = lower_bound(vocabulary, empty_prefix(vocabulary), byte);
}

bool
prefix_extend(const Vocabulary *vocabulary, Prefix *prefix, char byte)
{
	bool is_first = prefix->length == 0;

	CHECK_FOR_INTERRUPTS();
	prefix->first =
		is_first ? vocabulary->firsts[(u8) byte] : lower_bound(vocabulary, *prefix, (u8) byte);
	prefix->end = is_first ? vocabulary->firsts[(u8) byte + 1]
						   : lower_bound(vocabulary, *prefix, (u8) byte + 1);
	prefix->length++;
	return prefix->first < prefix->end;
}

i32
prefix_value(const Vocabulary *vocabulary, Prefix prefix)
{
	return prefix.first < prefix.end && vocabulary->entries[prefix.first].length == prefix.length
			   ? vocabulary->entries[prefix.first].value
			   : -1;
}

Prefix
vocabulary_prefix(const Vocabulary *vocabulary, Piece text)
{
	Prefix prefix = empty_prefix(vocabulary);

	for (size_t i = 0; i < text.length; i++)
		prefix_extend(vocabulary, &prefix, text.text[i]);
	return prefix;
}

i32
vocabulary_match(const Vocabulary *vocabulary, Prefix prefix, const char **at, const char *end)
{
	i32 longest = -1;

	for (const char *next = *at; next < end && prefix_extend(vocabulary, &prefix, *next++);)
	{
		i32 value = prefix_value(vocabulary, prefix);

		if (value >= 0)
		{
			longest = value;
			*at = next;
		}
	}
	return longest;
}
