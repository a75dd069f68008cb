/* Models and tokenizers speak UTF-8, whatever the database's encoding. */
#pragma once

#include "onnx/base.h"

#include "mb/pg_wchar.h"

/* Whether converting between UTF-8 and the database's encoding leaves this string as it is. */
static inline bool
needs_no_conversion(const char *string, size_t length)
{
	if (GetDatabaseEncoding() == PG_UTF8)
		return true;
	for (size_t i = 0; i < length; i++)
		if (IS_HIGHBIT_SET(string[i]))
			return false;
	return true;
}

/* The result is `string` itself, or a new string that ends with a NUL. */
static inline const char *
to_utf8(const char *string, size_t *length)
{
	const char *converted = pg_server_to_any(string, (int) *length, PG_UTF8);

	if (converted != string)
		*length = strlen(converted);
	return converted;
}
