/* SentencePiece's precompiled map of characters, which usually holds NFKC and a few more rules. */
#pragma once

#include "onnx/text/characters.h"

#include "lib/stringinfo.h"

typedef struct CharacterMap
{
	/* A double-array trie, in little-endian units of four bytes. */
	const u8 *units;
	size_t unit_count;
	/* What the trie's values point into: strings that each end with a NUL. */
	Piece replacements;
} CharacterMap;

/* False if it is malformed. The map is in the current memory context. */
bool character_map_read(Piece base64, CharacterMap *map);

void append_mapped(const CharacterMap *map, const char *text, const char *end, StringInfo out);
