/* Reading UTF-8, and the classes of characters that Hugging Face's tokenizers knows. */
#include "onnx/text/characters.h"

#include "miscadmin.h"

#include <utf8proc.h>

#define REPLACEMENT_CHARACTER 0xfffd

i32
read_character(const char **at, const char *end)
{
	ASSERT(*at < end);

	i32 character = (u8) * *at;
	ssize_t length =
		character < 0x80 ? 1 : utf8proc_iterate((const u8 *) *at, end - *at, &character);

	*at += Max(length, 1);
	return length > 0 ? character : REPLACEMENT_CHARACTER;
}

i32
read_previous_character(const char **at, const char *start)
{
	const char *end = *at;

	ASSERT(start < end);
	for (--*at; *at > start && end - *at < 4 && continues_character(**at);)
		--*at;
	return read_character(&(const char *){*at}, end);
}

const char *
skip_white_space(const char *start, const char *end)
{
	for (const char *at = start; at < end && is_white_space(read_character(&at, end)); start = at)
		CHECK_FOR_INTERRUPTS();
	return start;
}

const char *
trim_white_space(const char *start, const char *end)
{
	for (const char *at = end; at > start && is_white_space(read_previous_character(&at, start));
		 end = at)
		CHECK_FOR_INTERRUPTS();
	return end;
}

static bool
is_in_categories(i32 character, utf8proc_category_t first, utf8proc_category_t last)
{
	utf8proc_category_t category = utf8proc_category(character);

	return category >= first && category <= last;
}

typedef struct Range
{
	i32 first;
	i32 last;
} Range;

/* The ranges must be in order. */
static bool
is_in_ranges(i32 character, const Range *ranges, size_t count)
{
	for (size_t i = 0; i < count && character >= ranges[i].first; i++)
		if (character <= ranges[i].last)
			return true;
	return false;
}

/*
 * Hugging Face's normalizer has the tables of Unicode 8, and leaves alone the marks, format
 * characters and compositions that came later. These ranges hold all of those, up to Unicode 17,
 * and none of the earlier ones.
 */
bool
is_after_unicode_8(i32 character)
{
	static const Range ranges[] = {
		{0x7fd, 0x7fd},		{0x890, 0x8e2},		{0x9fe, 0x9fe},		{0xafa, 0xaff},
		{0xb55, 0xb55},		{0xc04, 0xc3c},		{0xd00, 0xd00},		{0xd3b, 0xd3c},
		{0xd81, 0xd81},		{0xeba, 0xeba},		{0xece, 0xece},		{0x180f, 0x1886},
		{0x1abf, 0x1aeb},	{0x1df6, 0x1dfb},	{0xa82c, 0xa82c},	{0xa8c5, 0xa8c5},
		{0xa8ff, 0xa8ff},	{0xa9bd, 0xa9bd},	{0x105c9, 0x105e4}, {0x10d24, 0x10f85},
		{0x11070, 0x11074}, {0x110c2, 0x110cd}, {0x111c9, 0x111c9}, {0x111cf, 0x111cf},
		{0x1123e, 0x11241}, {0x1133b, 0x1133b}, {0x11383, 0x1145e}, {0x1182f, 0x1612f},
		{0x16d68, 0x16f4f}, {0x16fe4, 0x16fe4}, {0x1cf00, 0x1cf46}, {0x1e000, 0x1e6f5},
		{0x1e944, 0x1e94a}};

	return is_in_ranges(character, ranges, lengthof(ranges));
}

/* The two numbers were nonspacing marks in Unicode 8. */
bool
is_accent(i32 character)
{
	return utf8proc_category(character) == UTF8PROC_CATEGORY_MN || character == 0x1734 ||
		   character == 0x1171e;
}

bool
is_white_space(i32 character)
{
	if (character < 0x80)
		return character == ' ' || (character >= '\t' && character <= '\r');
	return character == 0x85 ||
		   is_in_categories(character, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

/* All of ASCII's symbols count, such as $ and +. */
bool
is_punctuation(i32 character)
{
	if (character < 0x80)
		return character > ' ' && character < 0x7f && !(character >= '0' && character <= '9') &&
			   !((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
	return is_in_categories(character, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO);
}

bool
is_word_character(i32 character)
{
	return is_in_categories(character, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_NL) ||
		   utf8proc_category(character) == UTF8PROC_CATEGORY_PC;
}

bool
is_control(i32 character)
{
	if (character < 0x80)
		return (character < ' ' && character != '\t' && character != '\n' && character != '\r') ||
			   character == 0x7f;
	return character == REPLACEMENT_CHARACTER ||
		   (is_in_categories(character, UTF8PROC_CATEGORY_CC, UTF8PROC_CATEGORY_CO) &&
			!is_after_unicode_8(character));
}

/* The blocks of CJK ideographs, with the bounds that Hugging Face's tokenizers uses. */
bool
is_chinese(i32 character)
{
	static const Range blocks[] = {{0x3400, 0x4dbf},   {0x4e00, 0x9fff},   {0xf900, 0xfaff},
								   {0x20000, 0x2a6df}, {0x2a700, 0x2b81f}, {0x2b920, 0x2ceaf},
								   {0x2f800, 0x2fa1f}};

	return is_in_ranges(character, blocks, lengthof(blocks));
}
