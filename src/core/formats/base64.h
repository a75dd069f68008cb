/* Standard base64 with padding, the text body of a large tensor. */
#pragma once

#include "core/base/context.h"

static inline size_t
base64_length(size_t bytes)
{
	return (bytes + 2) / 3 * 4;
}

/* For text that has no white space. */
static inline size_t
base64_decoded_size(const char *text, size_t length)
{
	size_t digits = length;

	while (digits > 0 && length - digits < 2 && text[digits - 1] == '=')
		digits--;
	return digits * 3 / 4;
}

bool base64_encode(Context *cx, char *out, const u8 *data, size_t bytes);
/* Decodes exactly `bytes` bytes from all of the text. White space is skipped. */
bool base64_decode(Context *cx, u8 *out, size_t bytes, const char *text, size_t length);
