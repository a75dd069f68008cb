/* Standard base64 with padding. PostgreSQL's own cannot be interrupted or used without a server. */
#include "core/formats/base64.h"

#include "core/base/ascii.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool
base64_encode(Context *cx, char *out, const u8 *data, size_t bytes)
{
	for (size_t group = 0; group * 3 < bytes; group++, data += 3, out += 4)
	{
		size_t left = bytes - group * 3;
		u32 bits =
			(u32) data[0] << 16 | (left > 1 ? (u32) data[1] << 8 : 0) | (left > 2 ? data[2] : 0);

		TRY(context_continue_at(cx, group));
		out[0] = alphabet[bits >> 18];
		out[1] = alphabet[bits >> 12 & 63];
		out[2] = (char) (left > 1 ? alphabet[bits >> 6 & 63] : '=');
		out[3] = (char) (left > 2 ? alphabet[bits & 63] : '=');
	}
	return true;
}

bool
base64_decode(Context *cx, u8 *out, size_t bytes, const char *text, size_t length)
{
	i8 values[256];
	size_t done = 0;
	size_t padding = 0;
	u32 bits = 0;
	int pending = 0;

	memset(values, -1, sizeof(values));
	for (i8 value = 0; value < 64; value++)
		values[(u8) alphabet[value]] = value;
	for (size_t at = 0; at < length; at++)
	{
		i8 value = values[(u8) text[at]];

		TRY(context_continue_at(cx, at));
		if (value >= 0 && padding == 0 && done < bytes)
		{
			bits = bits << 6 | (u8) value;
			pending += 6;
			if (pending >= 8)
			{
				pending -= 8;
				out[done++] = (u8) (bits >> pending);
			}
		}
		else if (text[at] == '=')
			padding++;
		else if (!is_space(text[at]))
			return FAIL(cx, STATUS_BAD_TEXT, "%s at position %zu of the tensor's base64 body",
						value >= 0 ? "more data than the shape holds" : "invalid character",
						at + 1);
	}
	if (done < bytes || padding != (3 - bytes % 3) % 3)
		return FAIL(cx, STATUS_BAD_TEXT,
					"base64 body does not encode the %zu bytes that the tensor's shape needs",
					bytes);
	return true;
}
