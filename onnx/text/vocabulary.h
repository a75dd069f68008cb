/*
 * A set of tokens, each with a number, in which to find those that a text starts with.
 *
 * The tokens are sorted by their bytes, so those with a common prefix are a range, and each further
 * byte narrows it. That serves as a trie, in a fraction of the memory.
 */
#pragma once

#include "onnx/text/characters.h"

#include "lib/stringinfo.h"

typedef struct VocabularyEntry
{
	/* Where the token lies in `bytes`. */
	int start;
	int length;
	i32 value;
} VocabularyEntry;

typedef struct Vocabulary
{
	StringInfoData bytes;
	VocabularyEntry *entries;
	int count;
	/* For each byte, the first token that starts with it or with a later one. */
	int firsts[257];
} Vocabulary;

/* The tokens from `first` up to `end`, which start with the same `length` bytes. */
typedef struct Prefix
{
	int first;
	int end;
	int length;
} Prefix;

/* Makes room for `capacity` tokens, in the current memory context. */
void vocabulary_start(Vocabulary *vocabulary, int capacity);
/* The value must not be negative. Of equal tokens, the last is kept. */
void vocabulary_add(Vocabulary *vocabulary, Piece token, i32 value);
void vocabulary_finish(Vocabulary *vocabulary);

/* Empty, if no token starts with `text`. */
Prefix vocabulary_prefix(const Vocabulary *vocabulary, Piece text);
/* Adds a byte to a prefix. False if no token starts so. */
bool prefix_extend(const Vocabulary *vocabulary, Prefix *prefix, char byte);
/* The value of the token that is just this prefix, or -1. */
i32 prefix_value(const Vocabulary *vocabulary, Prefix prefix);

/*
 * The value of the longest token that is `prefix` followed by one or more bytes from `*at`, or -1.
 * It moves `*at` past those bytes.
 */
i32 vocabulary_match(const Vocabulary *vocabulary, Prefix prefix, const char **at, const char *end);

static inline Prefix
empty_prefix(const Vocabulary *vocabulary)
{
	return (Prefix){0, vocabulary->count, 0};
}

static inline i32
vocabulary_find(const Vocabulary *vocabulary, Piece token)
{
	return prefix_value(vocabulary, vocabulary_prefix(vocabulary, token));
}
