/*
 * SentencePiece's precompiled map of characters.
 *
 * It is the trie's size in four bytes, the trie in the layout of Darts-clone, and the replacements.
 * Nothing in it is trusted: each step of a search checks its bounds.
 */
#include "onnx/text/character_map.h"

#include "common/base64.h"
#include "miscadmin.h"

#include <utf8proc.h>

/* Fifty times the usual size. Decoding cannot be interrupted. */
#define MAX_BASE64_BYTES ((size_t) 16 << 20)
/* Hugging Face's tokenizers looks a grapheme up as a whole only if it is no longer than this. */
#define MAX_GRAPHEME_BYTES 5

#define UNIT_HAS_VALUE ((u32) 1 << 8)
#define UNIT_HAS_WIDE_OFFSET ((u32) 1 << 9)
#define UNIT_IS_VALUE ((u32) 1 << 31)

static u32
read_unit(const u8 *units, size_t index)
{
	const u8 *bytes = units + 4 * index;

	return bytes[0] | (u32) bytes[1] << 8 | (u32) bytes[2] << 16 | (u32) bytes[3] << 24;
}

bool
character_map_read(Piece base64, CharacterMap *map)
{
	TRY(base64.length <= MAX_BASE64_BYTES);

	int capacity = pg_b64_dec_len((int) base64.length);
	void *bytes = palloc0((size_t) capacity + 1);
	int size = pg_b64_decode(base64.text, (int) base64.length, bytes, capacity);

	TRY(size >= 4);

	size_t trie_size = read_unit(bytes, 0);

	TRY(trie_size >= 4 && trie_size % 4 == 0 && trie_size <= (size_t) size - 4);
	*map = (CharacterMap){(const u8 *) bytes + 4,
						  trie_size / 4,
						  {(const char *) bytes + 4 + trie_size, (size_t) size - 4 - trie_size}};
	return true;
}

static size_t
offset_to_children(u32 unit)
{
	return (size_t) (unit >> 10) << ((unit & UNIT_HAS_WIDE_OFFSET) != 0 ? 8 : 0);
}

/* Appends the replacement of the shortest start of a text that has one, if any has. */
static bool
append_replacement(const CharacterMap *map, const char *text, const char *end, StringInfo out)
{
	size_t node = offset_to_children(read_unit(map->units, 0));

	for (; text < end && *text != '\0'; text++)
	{
		node ^= (u8) *text;
		TRY(node < map->unit_count);

		u32 unit = read_unit(map->units, node);

		TRY((unit & (UNIT_IS_VALUE | 0xff)) == (u8) *text);
		node ^= offset_to_children(unit);
		if ((unit & UNIT_HAS_VALUE) == 0)
			continue;
		TRY(node < map->unit_count);

		size_t start = read_unit(map->units, node) & ~UNIT_IS_VALUE;

		TRY(start < map->replacements.length);
		appendStringInfoString(out, map->replacements.text + start);
		return true;
	}
	return false;
}

static const char *
grapheme_end(const char *at, const char *end)
{
	i32 previous = read_character(&at, end);
	i32 state = 0;

	for (const char *next = at; next < end; at = next)
	{
		i32 character = read_character(&next, end);

		CHECK_FOR_INTERRUPTS();
		if (utf8proc_grapheme_break_stateful(previous, character, &state))
			break;
		previous = character;
	}
	return at;
}

void
append_mapped(const CharacterMap *map, const char *text, const char *end, StringInfo out)
{
	while (text < end)
	{
		const char *after = grapheme_end(text, end);

		CHECK_FOR_INTERRUPTS();
		if (after - text <= MAX_GRAPHEME_BYTES && append_replacement(map, text, after, out))
			text = after;
		for (const char *next = text; next < after; text = next)
		{
			CHECK_FOR_INTERRUPTS();
			read_character(&next, after);
			if (!append_replacement(map, text, next, out))
				appendBinaryStringInfo(out, text, (int) (next - text));
		}
	}
}
