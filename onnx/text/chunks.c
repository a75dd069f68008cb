/*
 * Cutting a text into chunks that each have at most so many tokens.
 *
 * A chunk is measured by tokenizing it alone, as the model will get it. That is exact for any
 * tokenizer, and the dozen tries that a chunk takes cost little beside embedding it.
 *
 * White space belongs to the chunk before it. So without an overlap the chunks add up to the text.
 */
#include "onnx/text/chunks.h"

#include "miscadmin.h"

#include <utf8proc.h>

/*
 * A try is moved on to the start of a word, if one is so near. Half a word can have more tokens
 * than all of it.
 */
#define MAX_WORD_BYTES 64

/* What ends before a place in the text, from the worst place for a cut to the best. */
typedef enum Break
{
	BREAK_NONE,
	BREAK_CHARACTER,
	BREAK_WORD,
	BREAK_LINE,
	/* A full stop before a small letter, which may only end an abbreviation. */
	BREAK_FULL_STOP,
	BREAK_SENTENCE,
	BREAK_PARAGRAPH
} Break;

static bool
is_one_of(i32 character, const u16 *list)
{
	while (*list != 0 && *list != character)
		list++;
	return *list != 0;
}

/* Chinese and Japanese put no space after these. */
static bool
is_wide_terminator(i32 character)
{
	return is_one_of(character, u"。！？｡");
}

static bool
is_terminator(i32 character)
{
	return is_one_of(character, u".!?…։؟۔।॥။።។") || is_wide_terminator(character);
}

/* A quotation mark or a bracket, which may follow the end of a sentence. */
static bool
is_closer(i32 character)
{
	utf8proc_category_t category = utf8proc_category(character);

	return character == '"' || character == '\'' || category == UTF8PROC_CATEGORY_PE ||
		   category == UTF8PROC_CATEGORY_PF;
}

/* In these scripts a word may end at any character. */
static bool
is_unspaced(i32 character)
{
	return is_chinese(character) || (character >= 0x3041 && character <= 0x3096);
}

/* Moves back over white space, and returns how many lines end in it. */
static int
skip_lines_back(const char **at, const char *start)
{
	const i32 paragraph_separator = 0x2029;
	const char *end = *at;
	int lines = 0;

	*at = trim_white_space(start, end);
	for (const char *next = *at; next < end && lines < 2;)
	{
		i32 character = read_character(&next, end);

		CHECK_FOR_INTERRUPTS();
		if (character == paragraph_separator || character == '\f')
			lines += 2;
		else if (character == '\n' || (character == '\r' && (next == end || *next != '\n')))
			lines++;
	}
	return lines;
}

/* `at` lies after `start`. What is before `start` is not looked at. */
static Break
break_at(const char *start, const char *at, const char *end)
{
	if (at == end)
		return BREAK_PARAGRAPH;
	if (continues_character(*at))
		return BREAK_NONE;

	i32 next = read_character(&(const char *){at}, end);
	const char *before = at;

	if (is_white_space(next))
		return BREAK_CHARACTER;

	int lines = skip_lines_back(&before, start);
	bool has_space = before < at;

	if (before == start)
		return BREAK_CHARACTER;
	if (lines >= 2)
		return BREAK_PARAGRAPH;

	i32 last = read_previous_character(&before, start);

	if (!has_space &&
		(is_closer(next) || is_terminator(next) || !utf8proc_grapheme_break(last, next)))
		return BREAK_CHARACTER;
	for (int closers = 0; closers < 3 && before > start && is_closer(last); closers++)
		last = read_previous_character(&before, start);
	if (has_space ? is_terminator(last) : is_wide_terminator(last))
		return last == '.' && utf8proc_category(next) == UTF8PROC_CATEGORY_LL ? BREAK_FULL_STOP
																			  : BREAK_SENTENCE;
	if (lines == 1)
		return BREAK_LINE;
	return has_space || (!is_punctuation(next) && (is_unspaced(last) || is_unspaced(next)))
			   ? BREAK_WORD
			   : BREAK_CHARACTER;
}

static const char *
text_end(const Chunker *chunker)
{
	return chunker->text.text + chunker->text.length;
}

static bool
has_at_most(const Chunker *chunker, const char *start, const char *end, int tokens)
{
	return count_tokens(chunker->tokenizer, piece_between(start, end), tokens + 1) <= tokens;
}

/*
 * The first place from `at` on that starts a word, if one is within `reach` bytes, or else a
 * character.
 */
static const char *
round_up(const Chunker *chunker, const char *start, const char *at, int reach)
{
	const char *end = text_end(chunker);

	for (const char *next = at; next - at < reach; next++)
		if (break_at(start, next, end) >= BREAK_WORD)
			return next;
	while (at < end && continues_character(*at))
		at++;
	return at;
}

/* The furthest end of a chunk that fits, or `covered` if none past that does. */
static const char *
furthest_end(const Chunker *chunker, const char *start, const char *covered, int reach)
{
	const char *end = text_end(chunker);
	const char *fitting = covered;
	/* No place from here on is left to try. NULL while the steps still double. */
	const char *limit = NULL;

	for (i64 step = chunker->room; fitting < end && (limit == NULL || limit - fitting > 1);
		 step = Min(2 * step, INT32_MAX))
	{
		const char *at =
			fitting + (limit == NULL ? Min(step, end - fitting) : (limit - fitting) / 2);
		const char *rounded = round_up(chunker, start, at, reach);

		if ((limit == NULL || rounded < limit) &&
			has_at_most(chunker, start, rounded, chunker->room))
			fitting = rounded;
		else
			limit = at;
	}
	return fitting;
}

/* The last of the best places to end a chunk, after `covered`. BREAK_NONE if nothing fits. */
static Break
choose_end(const Chunker *chunker, const char *start, const char *covered, const char **chosen)
{
	const char *furthest = furthest_end(chunker, start, covered, MAX_WORD_BYTES);

	if (furthest == covered)
		furthest = furthest_end(chunker, start, covered, 0);
	for (; furthest > covered; furthest = *chosen - 1)
	{
		Break best = BREAK_NONE;

		for (const char *at = furthest; at > covered && best < BREAK_PARAGRAPH; at--)
		{
			Break kind = break_at(start, at, text_end(chunker));

			CHECK_FOR_INTERRUPTS();
			if (kind > best)
			{
				best = kind;
				*chosen = at;
			}
		}
		/* A shorter text can have more tokens, though seldom. */
		if (best == BREAK_NONE || has_at_most(chunker, start, *chosen, chunker->room))
			return best;
	}
	return BREAK_NONE;
}

/*
 * The earliest word of a chunk, other than its first, from which it has at most `overlap` tokens.
 */
static const char *
overlap_start(const Chunker *chunker, const char *start, const char *end)
{
	bool ends_a_word = break_at(start, end, text_end(chunker)) >= BREAK_WORD;
	const char *earliest = end;

	for (const char *low = start, *high = end; high - low > 1;)
	{
		const char *middle = low + (high - low) / 2;
		const char *at =
			round_up(chunker, start, middle, ends_a_word ? (int) (end - middle) + 1 : 0);

		if (at >= earliest || has_at_most(chunker, at, end, chunker->overlap))
		{
			earliest = Min(earliest, at);
			high = middle;
		}
		else
			low = middle;
	}
	return earliest;
}

bool
next_chunk(const Chunker *chunker, Chunk *chunk)
{
	const char *text = chunker->text.text;
	const char *covered = text + chunk->end;
	const char *start = chunker->overlap > 0 && chunk->end > 0
							? overlap_start(chunker, text + chunk->start, covered)
							: covered;
	const char *end = NULL;

	ASSERT(covered < text_end(chunker) && chunker->overlap < chunker->room &&
		   chunker->room < INT32_MAX);

	Break kind = choose_end(chunker, start, covered, &end);

	/* The overlap gives way to a word that it would split. */
	if (kind < BREAK_WORD && start < covered)
	{
		const char *plain_end = NULL;
		Break plain = choose_end(chunker, covered, covered, &plain_end);

		if (plain > kind)
		{
			kind = plain;
			start = covered;
			end = plain_end;
		}
	}
	TRY(kind != BREAK_NONE);
	*chunk = (Chunk){(int) (start - text), (int) (end - text),
					 count_tokens(chunker->tokenizer, piece_between(start, end), INT32_MAX)};
	return true;
}
