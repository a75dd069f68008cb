/* Strings and objects in a file's header of JSON. The caller's grammar bounds the nesting. */
#pragma once

#include "core/formats/file_header.h"

typedef struct JsonHeader
{
	FileHeader header;
	/* Strings are unescaped end to end here. None grows, so the header's length is enough. */
	char *strings;
} JsonHeader;

typedef struct Text
{
	const char *start;
	size_t length;
} Text;

static inline bool
text_is(Text text, const char *word)
{
	return text.length == strlen(word) && memcmp(text.start, word, text.length) == 0;
}

/* Reads the value that goes with `key`. */
typedef bool (*MemberReader)(JsonHeader *json, Text key, void *state);

bool json_read_string(JsonHeader *json, Text *text);
bool json_read_object(JsonHeader *json, MemberReader read_member, void *state);
