/* The normal form of a text, which is what a tokenizer splits into words. */
#include "onnx/text/normalize.h"

#include "miscadmin.h"

#include <utf8proc.h>

static void
append_character(StringInfo out, i32 character)
{
	u8 bytes[4];

	appendBinaryStringInfo(out, (const char *) bytes, (int) utf8proc_encode_char(character, bytes));
}

static void
append_cased(const BertOptions *options, StringInfo out, i32 character)
{
	const i32 dotted_capital_i = 0x130;
	const i32 combining_dot_above = 0x307;

	append_character(out, options->lowercases ? utf8proc_tolower(character) : character);
	/* The only capital whose lower case is two characters. */
	if (options->lowercases && character == dotted_capital_i)
		append_character(out, combining_dot_above);
}

static void
append_without_accents(const BertOptions *options, StringInfo out, i32 character)
{
	/* No canonical decomposition is longer than four. */
	i32 parts[8];
	ssize_t count =
		utf8proc_decompose_char(character, parts, lengthof(parts), UTF8PROC_DECOMPOSE, NULL);

	for (ssize_t i = 0; i < Min(count, (ssize_t) lengthof(parts)); i++)
		if (!is_accent(parts[i]))
			append_cased(options, out, parts[i]);
}

static void
append_as_bert(const BertOptions *options, const char *text, const char *end, StringInfo out)
{
	while (text < end)
	{
		i32 character = read_character(&text, end);

		CHECK_FOR_INTERRUPTS();
		if (options->cleans && is_control(character))
			continue;
		if (options->cleans && is_white_space(character))
			character = ' ';
		if (character < 0x80)
		{
			bool is_lowered = options->lowercases && character >= 'A' && character <= 'Z';

			appendStringInfoCharMacro(out, (char) (is_lowered ? character | 0x20 : character));
			continue;
		}

		bool is_spaced = options->spaces_chinese && is_chinese(character);

		if (is_spaced)
			appendStringInfoChar(out, ' ');
		if (options->strips_accents && !is_after_unicode_8(character))
			append_without_accents(options, out, character);
		else
			append_cased(options, out, character);
		if (is_spaced)
			appendStringInfoChar(out, ' ');
	}
}

static void
append_replaced(const Replacement *replacement, const char *text, const char *end, StringInfo out)
{
	while (text < end)
	{
		const char *after = text;
		int repeats = 0;

		CHECK_FOR_INTERRUPTS();
		for (; (repeats == 0 || replacement->matches_runs) &&
			   has_prefix(after, end, replacement->pattern);
			 repeats++)
		{
			CHECK_FOR_INTERRUPTS();
			after += replacement->pattern.length;
		}
		if (repeats > (int) replacement->matches_runs)
		{
			appendBinaryStringInfo(out, replacement->content.text,
								   (int) replacement->content.length);
			text = after;
		}
		else
			appendStringInfoChar(out, *text++);
	}
}

Piece
normalize(const Normalizer *normalizer, Piece text, StringInfoData buffers[2])
{
	int spare = 0;

	for (int i = 0; i < normalizer->count; i++)
	{
		const NormalizerStep *step = &normalizer->steps[i];
		const char *end = text.text + text.length;
		StringInfo out = &buffers[spare];

		resetStringInfo(out);
		switch (step->kind)
		{
			case NORMALIZE_STRIP_LEFT:
				text = piece_between(skip_white_space(text.text, end), end);
				continue;
			case NORMALIZE_STRIP_RIGHT:
				text = piece_between(text.text, trim_white_space(text.text, end));
				continue;
			case NORMALIZE_BERT:
				append_as_bert(&step->bert, text.text, end, out);
				break;
			case NORMALIZE_MAP:
				append_mapped(&step->map, text.text, end, out);
				break;
			case NORMALIZE_REPLACE:
				append_replaced(&step->replacement, text.text, end, out);
				break;
		}
		text = (Piece){out->data, (size_t) out->len};
		spare = 1 - spare;
	}
	return text;
}
