/* Character tests that, unlike <ctype.h>, do not depend on the server's locale. */
#pragma once

#include "scalar/portable.h"

static inline bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool
is_letter(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

static inline bool
is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Whether the text is the lower-case `word`, in any letter case. */
static inline bool
is_word(const char *text, size_t length, const char *word)
{
	if (length != strlen(word))
		return false;
	for (size_t i = 0; i < length; i++)
		if ((text[i] >= 'A' && text[i] <= 'Z' ? text[i] | 0x20 : text[i]) != word[i])
			return false;
	return true;
}

/* The length of the run of letters and digits at `text`. */
static inline size_t
word_length(const char *text, const char *end)
{
	const char *at = text;

	while (at < end && (is_letter(*at) || is_digit(*at)))
		at++;
	return (size_t) (at - text);
}
