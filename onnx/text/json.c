/*
 * A JSON document in UTF-8, as a tree, from the tokens of PostgreSQL's lexer.
 *
 * jsonb will not do. It holds only what the database's encoding can, and a vocabulary has every
 * script. For the same reason the lexer only checks escapes, and they are decoded here.
 */
#include "onnx/text/json.h"

#include "common/jsonapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include <utf8proc.h>

#define MAX_DEPTH 100

typedef struct Parser
{
	JsonLexContext *lexer;
	/* A copy of the source. A string is decoded where it lies, once the lexer has passed it. */
	char *copy;
	/* The Json values so far. */
	StringInfoData values;
} Parser;

static __attribute__((noreturn)) void
report_syntax(const Parser *parser)
{
	const char *at = parser->lexer->token_start;

	ereport(ERROR,
			(errcode(ERRCODE_INVALID_TEXT_REPRESENTATION), errmsg("the tokenizer is not JSON"),
			 at != NULL ? errdetail("The fault is at byte %d.", (int) (at - parser->copy) + 1)
						: errdetail("It ends too soon."),
			 errhint("Pass the contents of a Hugging Face tokenizer.json.")));
}

static void
advance(const Parser *parser)
{
	CHECK_FOR_INTERRUPTS();
	if (json_lex(parser->lexer) != JSON_SUCCESS)
		report_syntax(parser);
}

static void
expect(const Parser *parser, JsonTokenType type)
{
	if (parser->lexer->token_type != type)
		report_syntax(parser);
	advance(parser);
}

/* Reads a backslash, a u and four digits. */
static i32
read_code_unit(const char **at)
{
	char digits[5] = {0};

	memcpy(digits, *at + 2, 4);
	*at += 6;
	return (i32) strtol(digits, NULL, 16);
}

static i32
read_escape(const Parser *parser, const char **at)
{
	static const char letters[] = "\"\\/bfnrt";

	if ((*at)[1] != 'u')
	{
		*at += 2;
		return "\"\\/\b\f\n\r\t"[strchr(letters, (*at)[-1]) - letters];
	}

	i32 first = read_code_unit(at);

	if (utf8proc_codepoint_valid(first))
		return first;

	i32 second = (*at)[0] == '\\' && (*at)[1] == 'u' ? read_code_unit(at) : 0;

	if (!is_utf16_surrogate_first((pg_wchar) first) ||
		!is_utf16_surrogate_second((pg_wchar) second))
		report_syntax(parser);
	return (i32) surrogate_pair_to_codepoint((pg_wchar) first, (pg_wchar) second);
}

static Json
decode_string(const Parser *parser)
{
	char *start = parser->copy + (parser->lexer->token_start - parser->copy) + 1;
	const char *end = parser->lexer->token_terminator - 1;
	char *out = start;

	for (const char *at = start; at < end;)
	{
		CHECK_FOR_INTERRUPTS();
		if (*at != '\\')
			*out++ = *at++;
		else if (at[1] == '\0')
			report_syntax(parser);
		else
			out += utf8proc_encode_char(read_escape(parser, &at), (u8 *) out);
	}
	return (Json){KIND_STRING, (int) (out - start), .text = start};
}

static Json
decode_token(const Parser *parser)
{
	switch (parser->lexer->token_type)
	{
		case JSON_TOKEN_NULL:
			return (Json){.kind = KIND_NULL};
		case JSON_TOKEN_FALSE:
			return (Json){.kind = KIND_FALSE};
		case JSON_TOKEN_TRUE:
			return (Json){.kind = KIND_TRUE};
		case JSON_TOKEN_NUMBER:
			return (Json){.kind = KIND_NUMBER, .number = strtod(parser->lexer->token_start, NULL)};
		case JSON_TOKEN_STRING:
			return decode_string(parser);
		case JSON_TOKEN_ARRAY_START:
			return (Json){.kind = KIND_ARRAY};
		case JSON_TOKEN_OBJECT_START:
			return (Json){.kind = KIND_OBJECT};
		default:
			report_syntax(parser);
	}
}

static void
parse_value(Parser *parser, int depth) /* NOLINT(misc-no-recursion): MAX_DEPTH bounds it */
{
	Json value = decode_token(parser);
	int position = parser->values.len;

	appendBinaryStringInfo(&parser->values, (const char *) &value, sizeof(Json));
	advance(parser);
	if (value.kind < KIND_ARRAY)
		return;
	if (depth == MAX_DEPTH)
		report_syntax(parser);

	JsonTokenType closer = value.kind == KIND_ARRAY ? JSON_TOKEN_ARRAY_END : JSON_TOKEN_OBJECT_END;

	for (; parser->lexer->token_type != closer; value.length++)
	{
		if (value.length > 0)
			expect(parser, JSON_TOKEN_COMMA);
		if (value.kind == KIND_OBJECT)
		{
			if (parser->lexer->token_type != JSON_TOKEN_STRING)
				report_syntax(parser);
			parse_value(parser, depth + 1);
			expect(parser, JSON_TOKEN_COLON);
		}
		parse_value(parser, depth + 1);
	}
	advance(parser);
	value.descendants = (parser->values.len - position) / (int) sizeof(Json) - 1;
	memcpy(parser->values.data + position, &value, sizeof(Json));
}

JsonDocument
json_parse(Piece source)
{
	static const Piece byte_order_mark = {"\xef\xbb\xbf", 3};
	Parser parser = {.copy = palloc(source.length + 1)};
	size_t skipped = has_prefix(source.text, source.text + source.length, byte_order_mark)
						 ? byte_order_mark.length
						 : 0;

	memcpy(parser.copy, source.text, source.length);
	parser.copy[source.length] = '\0';
#if PG_VERSION_NUM >= 170000
	parser.lexer = makeJsonLexContextCstringLen(NULL, parser.copy + skipped,
												source.length - skipped, PG_UTF8, false);
#else
	parser.lexer = makeJsonLexContextCstringLen(parser.copy + skipped,
												(int) (source.length - skipped), PG_UTF8, false);
#endif
	initStringInfo(&parser.values);
	advance(&parser);
	parse_value(&parser, 0);
	if (parser.lexer->token_type != JSON_TOKEN_END)
		report_syntax(&parser);
	return (JsonDocument){(Json *) parser.values.data, parser.copy};
}

void
json_free(JsonDocument document)
{
	pfree(document.root);
	pfree(document.strings);
}

bool
json_equals(const Json *value, const char *string)
{
	return json_is(value, KIND_STRING) && (size_t) value->length == strlen(string) &&
		   memcmp(value->text, string, (size_t) value->length) == 0;
}

const Json *
json_member(const Json *object, const char *key)
{
	const Json *last = NULL;

	if (!json_is(object, KIND_OBJECT))
		return NULL;
	FOR_EACH_KEY (name, object)
	{
		CHECK_FOR_INTERRUPTS();
		if (json_equals(name, key))
			last = name + 1;
	}
	return json_is(last, KIND_NULL) ? NULL : last;
}
