/* Turning text into token ids: added tokens, normalization, words, and then pieces of words. */
#include "onnx/text/tokenizer.h"

#include "miscadmin.h"

typedef struct Encoding
{
	const Tokenizer *tokenizer;
	/* The ids of the text's own tokens, as i32. */
	StringInfoData ids;
	StringInfoData normalized;
	/* The continuation prefix, followed by the piece to look up. */
	StringInfoData candidate;
} Encoding;

typedef void SpanFunction(Encoding *encoding, const char *start, const char *end);

static int
id_count(const Encoding *encoding)
{
	return encoding->ids.len / (int) sizeof(i32);
}

static void
add_id(Encoding *encoding, i32 id)
{
	appendBinaryStringInfo(&encoding->ids, (const char *) &id, sizeof(id));
}

/* Whether the rest of the text would be cut off. */
static bool
is_full(const Encoding *encoding)
{
	return !encoding->tokenizer->keeps_end &&
		   id_count(encoding) >= encoding->tokenizer->max_text_tokens;
}

static bool
continues_character(char byte)
{
	return ((u8) byte & 0xc0) == 0x80;
}

/* Adds the longest piece that starts at `start` and returns its length, or 0 if there is none. */
static size_t
add_longest_piece(Encoding *encoding, const char *start, const char *end, bool continues_word)
{
	const Tokenizer *tokenizer = encoding->tokenizer;
	size_t prefix = continues_word ? tokenizer->continuation.length : 0;
	size_t length = Min((size_t) (end - start), tokenizer->longest_piece);
	const char *text = start;

	ASSERT(start < end);
	if (continues_word)
	{
		encoding->candidate.len = (int) prefix;
		appendBinaryStringInfo(&encoding->candidate, start, (int) length);
		text = encoding->candidate.data;
	}
	for (; length > 0; length--)
	{
		CHECK_FOR_INTERRUPTS();
		if (start + length < end && continues_character(start[length]))
			continue;

		const VocabularyEntry *entry =
			vocabulary_lookup(tokenizer->vocabulary, (Piece){text, prefix + length});

		if (entry != NULL)
		{
			add_id(encoding, entry->id);
			break;
		}
	}
	return length;
}

/* A word that is too long, or has a part that no piece covers, is one unknown token. */
static void
add_word(Encoding *encoding, const char *start, const char *end, int characters)
{
	int before = encoding->ids.len;
	bool is_known = characters <= encoding->tokenizer->max_word_characters;

	for (const char *at = start; at < end && is_known;)
	{
		size_t length = add_longest_piece(encoding, at, end, at > start);

		is_known = length > 0;
		at += length;
	}
	if (!is_known)
	{
		encoding->ids.len = before;
		add_id(encoding, encoding->tokenizer->unknown_id);
	}
}

/* White space ends a word, and each punctuation mark is a word of its own. */
static void
add_words(Encoding *encoding, const char *start, const char *end)
{
	int characters = 0;

	for (const char *at = start; at < end && !is_full(encoding);)
	{
		const char *here = at;
		i32 character = read_character(&at, end);
		bool is_mark = is_punctuation(character);

		CHECK_FOR_INTERRUPTS();
		if (!is_mark && !is_white_space(character))
		{
			if (at == end)
				add_word(encoding, start, end, characters + 1);
			characters++;
			continue;
		}
		add_word(encoding, start, here, characters);
		if (is_mark)
			add_word(encoding, here, at, 1);
		start = at;
		characters = 0;
	}
}

static const AddedToken *
longest_added_token(const AddedTokens *added, const char *at, const char *end)
{
	const AddedToken *longest = NULL;

	if (!added->starts_with[(u8) *at])
		return NULL;
	for (const AddedToken *token = added->tokens; token < added->tokens + added->count; token++)
		if (token->piece.length <= (size_t) (end - at) &&
			(longest == NULL || token->piece.length > longest->piece.length) &&
			memcmp(at, token->piece.text, token->piece.length) == 0)
			longest = token;
	return longest;
}

/* Whether a word character adjoins the part of a text from `from` to `to`. */
static bool
is_inside_word(const char *start, const char *from, const char *to, const char *end)
{
	if (to < end && is_word_character(read_character(&to, end)))
		return true;
	if (from == start)
		return false;
	for (from--; from > start && continues_character(*from);)
		from--;
	return is_word_character(read_character(&from, end));
}

/* Adds each added token of a text, and hands what lies between them to `add_between`. */
static void
split_at_added_tokens(Encoding *encoding, const AddedTokens *added, const char *start,
					  const char *end, SpanFunction *add_between)
{
	const char *rest = start;

	for (const char *at = start; added->count > 0 && at < end && !is_full(encoding);)
	{
		const AddedToken *token = longest_added_token(added, at, end);
		const char *after = at + (token != NULL ? token->piece.length : 1);

		CHECK_FOR_INTERRUPTS();
		if (token != NULL && !(token->is_single_word && is_inside_word(start, at, after, end)))
		{
			add_between(encoding, rest, at);
			add_id(encoding, token->id);
			rest = after;
		}
		at = after;
	}
	if (!is_full(encoding))
		add_between(encoding, rest, end);
}

static void
add_normalized(Encoding *encoding, const char *start, const char *end)
{
	StringInfo text = &encoding->normalized;

	resetStringInfo(text);
	normalize(&encoding->tokenizer->normalizer, start, (size_t) (end - start), text);
	split_at_added_tokens(encoding, &encoding->tokenizer->normalized_tokens, text->data,
						  text->data + text->len, add_words);
}

static void
append_ids(Tokens *tokens, const i32 *ids, int count)
{
	if (count > 0)
		memcpy(&tokens->ids[tokens->count], ids, sizeof(i32) * (size_t) count);
	tokens->count += count;
}

Tokens
tokenize(const Tokenizer *tokenizer, const char *text, size_t length)
{
	Encoding encoding = {.tokenizer = tokenizer};

	ASSERT(tokenizer->max_text_tokens >= 0);
	initStringInfo(&encoding.ids);
	initStringInfo(&encoding.normalized);
	initStringInfo(&encoding.candidate);
	appendBinaryStringInfo(&encoding.candidate, tokenizer->continuation.text,
						   (int) tokenizer->continuation.length);
	split_at_added_tokens(&encoding, &tokenizer->raw_tokens, text, text + length, add_normalized);

	int kept = Min(id_count(&encoding), tokenizer->max_text_tokens);
	int skipped = tokenizer->keeps_end ? id_count(&encoding) - kept : 0;
	Tokens tokens = {
		palloc(sizeof(i32) * ((size_t) kept + tokenizer->prefix.count + tokenizer->suffix.count)),
		0};

	append_ids(&tokens, tokenizer->prefix.ids, tokenizer->prefix.count);
	append_ids(&tokens, (const i32 *) encoding.ids.data + skipped, kept);
	append_ids(&tokens, tokenizer->suffix.ids, tokenizer->suffix.count);
	pfree(encoding.ids.data);
	pfree(encoding.normalized.data);
	pfree(encoding.candidate.data);
	return tokens;
}
