/* Turning text into token ids: added tokens, normalization, words, and then pieces of words. */
#include "onnx/text/tokenizer.h"

#include "miscadmin.h"

typedef struct Encoding
{
	const Tokenizer *tokenizer;
	IdList list;
	StringInfoData normalized[2];
	/* A word with its markers. */
	StringInfoData word;
	bool follows_added_token;
} Encoding;

typedef void SpanFunction(Encoding *encoding, const char *start, const char *end);

/* White space ends a word, and each punctuation mark is a word of its own. */
static void
add_bert_words(Encoding *encoding, const char *start, const char *end)
{
	const Subwords *subwords = &encoding->tokenizer->subwords;

	for (const char *at = start; at < end && !is_full(&encoding->list);)
	{
		const char *here = at;
		i32 character = read_character(&at, end);
		bool is_mark = is_punctuation(character);

		CHECK_FOR_INTERRUPTS();
		if (!is_mark && !is_white_space(character))
		{
			if (at == end)
				add_word(subwords, start, end, &encoding->list);
			continue;
		}
		add_word(subwords, start, here, &encoding->list);
		if (is_mark)
			add_word(subwords, here, at, &encoding->list);
		start = at;
	}
}

static void
finish_marked_word(Encoding *encoding)
{
	StringInfo word = &encoding->word;

	add_word(&encoding->tokenizer->subwords, word->data, word->data + word->len, &encoding->list);
	resetStringInfo(word);
}

static void
add_marked_words(Encoding *encoding, const char *start, const char *end)
{
	const Metaspace *metaspace = &encoding->tokenizer->metaspace;
	bool needs_marker =
		encoding->follows_added_token ? metaspace->marks_after_added : metaspace->marks_start;

	for (const char *at = start; at < end && !is_full(&encoding->list);)
	{
		const char *here = at;
		i32 character = read_character(&at, end);
		bool is_marker = character == ' ' || has_prefix(here, at, metaspace->marker);

		CHECK_FOR_INTERRUPTS();
		if (metaspace->joins_white_space && is_white_space(character))
		{
			needs_marker = true;
			continue;
		}
		if (is_marker || needs_marker)
		{
			if (metaspace->splits)
				finish_marked_word(encoding);
			appendBinaryStringInfo(&encoding->word, metaspace->marker.text,
								   (int) metaspace->marker.length);
		}
		if (!is_marker)
			appendBinaryStringInfo(&encoding->word, here, (int) (at - here));
		needs_marker = false;
	}
	finish_marked_word(encoding);
}

/* Whether a word character adjoins the part of a text from `from` to `to`. */
static bool
is_inside_word(const char *start, const char *from, const char *to, const char *end)
{
	return (to < end && is_word_character(read_character(&to, end))) ||
		   (from > start && is_word_character(read_previous_character(&from, start)));
}

/* Adds each added token of a text, and hands what lies between them to `add_between`. */
static void
split_at_added_tokens(Encoding *encoding, const Vocabulary *added, const char *start,
					  const char *end, SpanFunction *add_between)
{
	const char *rest = start;

	for (const char *at = start; added->count > 0 && at < end && !is_full(&encoding->list);)
	{
		const char *here = at;
		i32 index = vocabulary_match(added, empty_prefix(added), &at, end);

		if (index < 0)
		{
			at++;
			continue;
		}

		const AddedToken *token = &encoding->tokenizer->added[index];

		if (token->is_single_word && is_inside_word(start, here, at, end))
			continue;
		add_between(encoding, rest, token->strips_left ? trim_white_space(rest, here) : here);
		add_id(&encoding->list, token->id);
		encoding->follows_added_token = true;
		rest = at = token->strips_right ? skip_white_space(at, end) : at;
	}
	if (!is_full(&encoding->list))
		add_between(encoding, rest, end);
}

static void
add_normalized(Encoding *encoding, const char *start, const char *end)
{
	const Tokenizer *tokenizer = encoding->tokenizer;
	Piece text = normalize(&tokenizer->normalizer, piece_between(start, end), encoding->normalized);

	split_at_added_tokens(
		encoding, &tokenizer->normalized_tokens, text.text, text.text + text.length,
		tokenizer->metaspace.marker.length > 0 ? add_marked_words : add_bert_words);
}

/* The first `most` ids of a text, without special ones and without types. */
static Tokens
encode(const Tokenizer *tokenizer, Piece text, int most)
{
	Encoding encoding = {.tokenizer = tokenizer, .list.wanted = most};
	StringInfo buffers[] = {&encoding.list.lattice, &encoding.normalized[0],
							&encoding.normalized[1], &encoding.word};

	initStringInfo(&encoding.list.ids);
	for (size_t i = 0; i < lengthof(buffers); i++)
		initStringInfo(buffers[i]);
	split_at_added_tokens(&encoding, &tokenizer->raw_tokens, text.text, text.text + text.length,
						  add_normalized);
	for (size_t i = 0; i < lengthof(buffers); i++)
		pfree(buffers[i]->data);
	return (Tokens){Min(id_count(&encoding.list), most), (i32 *) encoding.list.ids.data, NULL};
}

int
count_tokens(const Tokenizer *tokenizer, Piece text, int most)
{
	Tokens tokens = encode(tokenizer, text, most);

	pfree(tokens.ids);
	return tokens.count;
}

/* Each has been cut to `room` already. If both must lose more, an odd token goes to the longer. */
static void
cut_pair(const Tokenizer *tokenizer, const Piece *texts, Tokens *own, int room)
{
	bool is_first_longer = own[0].count > own[1].count;

	if (own[0].count == room && own[1].count == room && room % 2 == 1)
	{
		int second = count_tokens(tokenizer, texts[1], INT32_MAX);

		is_first_longer = count_tokens(tokenizer, texts[0], second + 1) > second;
	}

	Tokens *shorter = &own[is_first_longer ? 1 : 0];
	Tokens *longer = &own[is_first_longer ? 0 : 1];

	shorter->count = Min(shorter->count, room / 2);
	longer->count = Min(longer->count, room - shorter->count);
}

static Tokens
fill_template(const Template *template, const Tokens *own, int count)
{
	Tokens tokens = {.ids = palloc_extended(2 * sizeof(i32) * (size_t) count, MCXT_ALLOC_HUGE)};

	tokens.types = tokens.ids + count;
	for (const TemplatePart *part = template->parts; part < template->parts + template->count;
		 part++)
		for (int i = 0; i < (part->text < 0 ? 1 : own[part->text].count); i++)
		{
			CHECK_FOR_INTERRUPTS();
			tokens.ids[tokens.count] = part->text < 0 ? part->id : own[part->text].ids[i];
			tokens.types[tokens.count++] = part->type;
		}
	ASSERT(tokens.count == count);
	return tokens;
}

Tokens
tokenize(const Tokenizer *tokenizer, const Piece *texts, int text_count, int max_tokens)
{
	int special = special_token_count(tokenizer, text_count);
	Tokens own[2] = {0};

	ASSERT(text_count <= 2 && max_tokens >= special);
	for (int i = 0; i < text_count; i++)
		own[i] = encode(tokenizer, texts[i], max_tokens - special);
	if (text_count == 2)
		cut_pair(tokenizer, texts, own, max_tokens - special);

	Tokens tokens = fill_template(&tokenizer->templates[text_count - 1], own,
								  special + own[0].count + own[1].count);

	for (int i = 0; i < text_count; i++)
		pfree(own[i].ids);
	return tokens;
}
