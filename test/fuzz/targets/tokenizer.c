/*
 * Fuzzes the reading of a tokenizer.json, and tokenizing and chunking with it.
 *
 * An input is a byte of limits, the file, and after a byte of 1 the text. Any further bytes of 1
 * part the text into a pair.
 */
#include "onnx/text/chunks.h"
#include "onnx/text/tokenizer_json.h"

#include "fuzz/fuzz.h"

#include "miscadmin.h"

#include <setjmp.h>

/* A normalizer can multiply a text at each of its steps. */
#define MAX_BLOCK ((size_t) 1 << 16)

/* What the tokenizer needs of a server: errors, and memory that is freed after one. */

typedef struct Block
{
	struct Block *next;
	struct Block **link;
} Block;

static Block *blocks;
static jmp_buf on_error;
volatile sig_atomic_t InterruptPending;

void
ProcessInterrupts(void)
{
}

bool
errstart_cold(int elevel, const char *domain)
{
	longjmp(on_error, 1);
}

static void *
link_block(Block *block)
{
	*block = (Block){blocks, &blocks};
	if (blocks != NULL)
		blocks->link = &block->next;
	blocks = block;
	return block + 1;
}

static Block *
unlink_block(void *pointer)
{
	Block *block = (Block *) pointer - 1;

	*block->link = block->next;
	if (block->next != NULL)
		block->next->link = block->link;
	return block;
}

void *
repalloc(void *pointer, Size size)
{
	if (size > MAX_BLOCK)
		longjmp(on_error, 1);
	return link_block(
		realloc(pointer != NULL ? unlink_block(pointer) : NULL, sizeof(Block) + size));
}

void *
palloc(Size size)
{
	return repalloc(NULL, size);
}

void *
palloc_extended(Size size, int flags)
{
	return palloc(size);
}

void *
palloc0(Size size)
{
	return memset(palloc(size), 0, size);
}

char *
pstrdup(const char *in)
{
	return memcpy(palloc(strlen(in) + 1), in, strlen(in) + 1);
}

void
pfree(void *pointer)
{
	free(unlink_block(pointer));
}

/* Rules */

/* Where a text's own tokens start among those of the single template. */
static int
text_position(const Tokenizer *tokenizer)
{
	int position = 0;

	while (tokenizer->templates[0].parts[position].text < 0)
		position++;
	return position;
}

/* Cutting a text short must keep just the first of the whole text's ids. */
static void
check_cut(const Tokenizer *tokenizer, Piece text, int room)
{
	int special = special_token_count(tokenizer, 1);
	Tokens whole = tokenize(tokenizer, &text, 1, INT32_MAX);
	Tokens cut = tokenize(tokenizer, &text, 1, special + room);
	int kept = Min(whole.count - special, room);

	INSIST(kept >= 0 && cut.count == special + kept && count_tokens(tokenizer, text, room) == kept);
	INSIST(memcmp(cut.ids, whole.ids, sizeof(i32) * (size_t) (text_position(tokenizer) + kept)) ==
		   0);
	for (int i = 0; i < whole.count; i++)
		INSIST(whole.ids[i] >= 0 && whole.types[i] >= 0);
}

static void
check_pair(const Tokenizer *tokenizer, const Piece *texts, int room)
{
	int special = special_token_count(tokenizer, 2);
	int own =
		count_tokens(tokenizer, texts[0], INT32_MAX) + count_tokens(tokenizer, texts[1], INT32_MAX);

	INSIST(tokenize(tokenizer, texts, 2, special + room).count == special + Min(own, room));
}

/* Chunks move forward, leave no gap, and fit. */
static void
check_chunks(const Chunker *chunker)
{
	for (Chunk chunk = {0}, last = chunk;
		 (size_t) chunk.end < chunker->text.length && next_chunk(chunker, &chunk); last = chunk)
	{
		INSIST(last.end == 0 ? chunk.start == 0 : chunk.start > last.start);
		INSIST(chunker->overlap > 0 ? chunk.start <= last.end : chunk.start == last.end);
		INSIST(chunk.end > last.end && (size_t) chunk.end <= chunker->text.length);
		INSIST(chunk.tokens <= chunker->room);
	}
}

static Piece
take_part(const char **at, const char *end)
{
	const char *separator = memchr(*at, 1, (size_t) (end - *at));
	Piece part = piece_between(*at, separator != NULL ? separator : end);

	*at = separator != NULL ? separator + 1 : end;
	return part;
}

static void
check_input(const u8 *data, size_t size)
{
	const char *at = (const char *) data + 1;
	const char *end = (const char *) data + size;
	Piece file = take_part(&at, end);
	const Tokenizer *tokenizer = tokenizer_parse(file.text, file.length, -1);
	Piece text = piece_between(at, end);
	Piece first = take_part(&at, end);
	int room = data[0] & 15;

	check_cut(tokenizer, text, room);
	if (tokenizer->templates[1].count > 0)
		check_pair(tokenizer, (Piece[]){first, piece_between(at, end)}, room);
	text.length = Min(text.length, 300);
	check_chunks(&(Chunker){tokenizer, text, room + 1, Min(data[0] >> 4, room)});
}

static bool
is_accepted(const u8 *data, size_t size)
{
	if (setjmp(on_error) != 0)
		return false;
	check_input(data, size);
	return true;
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	bool has_parsed = size > 0 && is_accepted(data, size);

	for (Block *next = NULL; blocks != NULL; blocks = next)
	{
		next = blocks->next;
		free(blocks);
	}
	return has_parsed || FAIL(cx, STATUS_BAD_BINARY, "the tokenizer raised an error");
}

#define JSON(...) #__VA_ARGS__
#define SAMPLE                                                                                             \
	"\1Unaffable, [MASK] un\x07\tx. Crème 東京。İ 한국\n\nSQL mysql\1é  aab ▁b \u200b👍 \xc3 " \
	"\xe2\x80"

bool
fuzz_seeds(Context *cx)
{
	/* The map of characters turns a tab into "b". */
	/* clang-format off */
	static const char *const seeds[] = {
		"\x25" JSON({"model": {"type": "WordPiece", "max_input_chars_per_word": 9, "vocab":
				{"[UNK]": 0, "un": 1, "##aff": 2, "##able": 3, ",": 4, "東": 5}},
			"normalizer": {"type": "BertNormalizer", "lowercase": true, "strip_accents": null},
			"pre_tokenizer": {"type": "BertPreTokenizer"}, "padding": {"pad_id": 1},
			"added_tokens": [{"content": "[MASK]", "special": true}, {"content": "Sql", "single_word": true}],
			"post_processor": {"type": "BertProcessing", "cls": ["c", 7], "sep": ["s", 8]}}) SAMPLE,
		"\x13" JSON({"model": {"unk_id": 0, "vocab": [["?", 0], ["▁", -2], ["a", -3], ["aa", -4.5], ["▁b", -1e1]]},
			"normalizer": {"type": "Sequence", "normalizers": [
				{"type": "Precompiled", "precompiled_charsmap": "DAAAAAAgAAAJDQAAAAAAgGIA"},
				{"type": "Strip", "strip_left": false}, {"type": "Lowercase"},
				{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": "▁"},
				{"type": "Replace", "pattern": {"String": "é"}, "content": "aa"}]},
			"pre_tokenizer": {"type": "Sequence", "pretokenizers":
				[{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁"}]},
			"post_processor": {"type": "TemplateProcessing", "special_tokens": {"s": {"ids": [7]}},
				"single": [{"Sequence": {"id": "A"}}, {"SpecialToken": {"id": "s"}}]}}) SAMPLE,
		"\x0f" JSON({"model": {"type": "Unigram", "unk_id": 1, "vocab": [["▁", -2], ["?", 0], ["ab", -3], ["aa", -3]]},
			"piece_normalizer": {"type": "Metaspace", "replacement": "▁", "prepend": "first", "whitespace_match": "only_space"},
			"pre_tokenizer": {"type": "Split", "behavior": "MergedWithNext", "pattern": {"String": "▁"}},
			"added_tokens": [{"content": "[MASK]", "lstrip": true, "rstrip": true}],
			"post_processor": {"type": "TemplateProcessing", "single": [{"ids": [7]}, {"seq": "A"}],
				"pair": [{"seq": "A"}, {"ids": [7, 8]}, {"seq": "B", "type_id": 1}]}}) SAMPLE};
	/* clang-format on */

	add_text_seeds(seeds, COUNT_OF(seeds));
	return true;
}
