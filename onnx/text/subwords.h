/* Splitting a word into tokens, by WordPiece or by Unigram. */
#pragma once

#include "onnx/text/vocabulary.h"

typedef struct Subwords
{
	/* Its values are the ids. */
	Vocabulary vocabulary;
	i32 unknown_id;

	/*
	 * For Unigram, the log probability of each id, and of an unknown character. NULL for WordPiece.
	 */
	f64 *scores;
	f64 unknown_score;

	/* For WordPiece: what a token that continues a word starts with, such as ##. */
	Prefix continuation;
	int max_word_characters;
} Subwords;

typedef struct IdList
{
	/* As i32. */
	StringInfoData ids;
	/* Ids past this many are not wanted, and may be left out. */
	int wanted;
	/* Unigram's working memory. */
	StringInfoData lattice;
} IdList;

static inline int
id_count(const IdList *list)
{
	return list->ids.len / (int) sizeof(i32);
}

static inline bool
is_full(const IdList *list)
{
	return id_count(list) >= list->wanted;
}

static inline void
add_id(IdList *list, i32 id)
{
	appendBinaryStringInfo(&list->ids, (const char *) &id, sizeof(id));
}

void add_word(const Subwords *subwords, const char *start, const char *end, IdList *list);
