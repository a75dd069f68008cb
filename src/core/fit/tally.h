/* A hash table from texts to numbers. It starts as zeros, and lives in the caller's pool. */
#pragma once

#include "core/formats/json_header.h"

typedef struct TallyEntry
{
	/* NULL in an empty slot. Otherwise it is terminated. */
	const char *text;
	size_t length;
	u64 hash;
	i64 number;
} TallyEntry;

typedef struct Tally
{
	size_t count;
	/* 0 or a power of two. */
	size_t slot_count;
	TallyEntry *slots;
} Tally;

/* NULL if it is not there. */
const TallyEntry *tally_find(const Tally *tally, Text text);

/* Adds to the text's number, which starts as 0. A new text is copied. */
bool tally_add(Context *cx, void *pool, Tally *tally, Text text, i64 number);
