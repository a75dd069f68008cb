/* A hash table from a token's bytes to its id. */
#pragma once

#include "onnx/base.h"

#include "common/hashfn.h"

typedef struct Piece
{
	const char *text;
	size_t length;
} Piece;

typedef struct VocabularyEntry
{
	Piece piece;
	i32 id;
	char status;
} VocabularyEntry;

#define SH_PREFIX vocabulary
#define SH_ELEMENT_TYPE VocabularyEntry
#define SH_KEY_TYPE Piece
#define SH_KEY piece
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key).text, (int) (key).length)
#define SH_EQUAL(table, a, b) \
	((a).length == (b).length && memcmp((a).text, (b).text, (a).length) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"
