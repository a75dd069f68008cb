/* The classes of characters that BERT's tokenizer knows, and its normalization. All text is UTF-8.
 */
#pragma once

#include "onnx/base.h"

#include "lib/stringinfo.h"

typedef struct Normalizer
{
	/* Drops control characters, and turns all white space into spaces. */
	bool cleans;
	/* Puts spaces around each Chinese character. */
	bool spaces_chinese;
	bool strips_accents;
	bool lowercases;
} Normalizer;

/* Appends the normal form of a text to `out`. */
void normalize(const Normalizer *normalizer, const char *text, size_t length, StringInfo out);

/* Reads the character at `*at` and moves past it. A malformed byte reads as U+FFFD. */
i32 read_character(const char **at, const char *end);

bool is_white_space(i32 character);
bool is_punctuation(i32 character);
/* As \w in a regular expression. */
bool is_word_character(i32 character);
