/* Reading UTF-8, and the classes of characters that Hugging Face's tokenizers knows. */
#pragma once

#include "onnx/base.h"

/* Some bytes of UTF-8, which another object owns. */
typedef struct Piece
{
	const char *text;
	size_t length;
} Piece;

static inline Piece
piece_between(const char *start, const char *end)
{
	ASSERT(start <= end);
	return (Piece){start, (size_t) (end - start)};
}

static inline bool
has_prefix(const char *start, const char *end, Piece prefix)
{
	return prefix.length <= (size_t) (end - start) &&
		   memcmp(start, prefix.text, prefix.length) == 0;
}

static inline bool
continues_character(char byte)
{
	return ((u8) byte & 0xc0) == 0x80;
}

/* Reads the character at `*at` and moves past it. A malformed byte reads as U+FFFD. */
i32 read_character(const char **at, const char *end);
/* Reads the character that ends at `*at`, and moves to its start. */
i32 read_previous_character(const char **at, const char *start);

/* Where the white space at the start of a text ends, and where that at its end starts. */
const char *skip_white_space(const char *start, const char *end);
const char *trim_white_space(const char *start, const char *end);

bool is_white_space(i32 character);
bool is_punctuation(i32 character);
/* As \w in a regular expression. */
bool is_word_character(i32 character);
bool is_chinese(i32 character);
bool is_accent(i32 character);
/* What BERT's normalizer drops. */
bool is_control(i32 character);
bool is_after_unicode_8(i32 character);
