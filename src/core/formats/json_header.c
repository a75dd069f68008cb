/* Strings and objects in a file's header of JSON. */
#include "core/formats/json_header.h"

#include "core/base/ascii.h"

static bool
read_code_unit(FileHeader *header, u32 *unit)
{
	Scanner *in = &header->in;

	*unit = 0;
	for (int i = 0; i < 4; i++, in->at++)
	{
		char c = scanner_peek(in);
		int letter = (c | 0x20) - 'a';

		if (!is_digit(c) && (letter < 0 || letter > 5))
			return FAIL_EXPECTED(header, "four hexadecimal digits");
		*unit = *unit * 16 + (u32) (is_digit(c) ? c - '0' : letter + 10);
	}
	return true;
}

/* Reads what follows \u. A code point above U+FFFF is written as two UTF-16 surrogates. */
static bool
read_code_point(FileHeader *header, u32 *point)
{
	Scanner *in = &header->in;
	u32 low = 0;

	TRY(read_code_unit(header, point));
	if (*point < 0xd800 || *point > 0xdfff)
		return true;
	if (*point < 0xdc00 && in->end - in->at >= 2 && memcmp(in->at, "\\u", 2) == 0)
	{
		in->at += 2;
		TRY(read_code_unit(header, &low));
	}
	if (low < 0xdc00 || low > 0xdfff)
		return FAIL_EXPECTED(header, "a pair of surrogates");
	*point = 0x10000 + ((*point - 0xd800) << 10) + (low - 0xdc00);
	return true;
}

static char *
put_utf8(char *out, u32 point)
{
	static const u8 marks[] = {0, 0xc0, 0xe0, 0xf0};
	int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	*out++ = (char) (marks[more] | point >> (6 * more));
	while (more-- > 0)
		*out++ = (char) (0x80 | (point >> (6 * more) & 0x3f));
	return out;
}

/* What follows a backslash. */
static bool
read_escape(JsonHeader *json)
{
	static const char letters[] = "\"\\/bfnrt";
	static const char meanings[] = "\"\\/\b\f\n\r\t";
	Scanner *in = &json->header.in;
	const char *letter = memchr(letters, scanner_peek(in), sizeof(letters) - 1);
	u32 point = letter != NULL ? (u32) meanings[letter - letters] : 0;

	if (letter == NULL && scanner_peek(in) != 'u')
		return FAIL_EXPECTED(&json->header, "an escape sequence");
	in->at++;
	if (letter == NULL)
		TRY(read_code_point(&json->header, &point));
	json->strings = put_utf8(json->strings, point);
	return true;
}

bool
json_read_string(JsonHeader *json, Text *text)
{
	Scanner *in = &json->header.in;

	if (!scanner_accept(in, "\""))
		return FAIL_EXPECTED(&json->header, "a string");
	text->start = json->strings;
	while (scanner_peek(in) != '"')
	{
		if ((u8) scanner_peek(in) < ' ')
			return FAIL_EXPECTED(&json->header, "a closing quote");
		if (*in->at++ == '\\')
			TRY(read_escape(json));
		else
			*json->strings++ = in->at[-1];
	}
	in->at++;
	text->length = (size_t) (json->strings - text->start);
	return true;
}

bool
json_read_object(JsonHeader *json, MemberReader read_member, void *state)
{
	FileHeader *header = &json->header;
	Text key;

	TRY(file_expect(header, "{"));
	if (scanner_accept(&header->in, "}"))
		return true;
	do
		TRY(json_read_string(json, &key) && file_expect(header, ":") &&
			read_member(json, key, state));
	while (scanner_accept(&header->in, ","));
	return file_expect(header, "}");
}
