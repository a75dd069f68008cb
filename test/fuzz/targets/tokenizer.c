/*
 * Fuzzes the normalization and the tokenizing of a text. An input is a byte of options, a byte of
 * limits, and lines: the last is the text, and each of the others is a token.
 */
#include "onnx/text/tokenizer.h"

#include "fuzz/fuzz.h"

#include "miscadmin.h"

#define MAX_TOKENS 32
#define UNKNOWN_ID MAX_TOKENS
#define SPECIAL_ID (MAX_TOKENS + 1)

/* What the tokenizer needs of a server, beyond the clients' palloc and StringInfo. */
volatile sig_atomic_t InterruptPending;

void
ProcessInterrupts(void)
{
}

void *
MemoryContextAllocExtended(MemoryContext context, Size size, int flags)
{
	return palloc0(size);
}

void *
MemoryContextAllocZero(MemoryContext context, Size size)
{
	return palloc0(size);
}

bool
errstart_cold(int elevel, const char *domain)
{
	fail_rule("the hash table raises no error", __FILE__, __LINE__);
}

/* A line that starts with a digit is an added token, and the digit holds its options. */
static void
add_token(Tokenizer *tokenizer, Piece line, i32 id)
{
	bool is_present = false;

	if (line.length > 1 && line.text[0] >= '0' && line.text[0] <= '3')
	{
		AddedTokens *added =
			(line.text[0] & 1) != 0 ? &tokenizer->normalized_tokens : &tokenizer->raw_tokens;

		added->starts_with[(u8) line.text[1]] = true;
		added->tokens[added->count++] =
			(AddedToken){{line.text + 1, line.length - 1}, id, (line.text[0] & 2) != 0};
		return;
	}
	vocabulary_insert(tokenizer->vocabulary, line, &is_present)->id = id;
	tokenizer->longest_piece = Max(tokenizer->longest_piece, line.length);
}

/* Cutting a text short must keep just the ids at one end of the whole text's. */
static void
check_text(Tokenizer *tokenizer, Piece text, int most)
{
	tokenizer->max_text_tokens = INT32_MAX;

	Tokens whole = tokenize(tokenizer, text.text, text.length);
	int own = whole.count - 2;

	INSIST(own >= 0 && whole.ids[0] == SPECIAL_ID && whole.ids[own + 1] == SPECIAL_ID);
	for (int i = 1; i <= own; i++)
		INSIST(whole.ids[i] >= 0 && whole.ids[i] <= UNKNOWN_ID);
	tokenizer->max_text_tokens = most;

	Tokens cut = tokenize(tokenizer, text.text, text.length);
	int kept = Min(own, most);
	const i32 *wanted = whole.ids + 1 + (tokenizer->keeps_end ? own - kept : 0);

	INSIST(cut.count == kept + 2 && memcmp(cut.ids + 1, wanted, sizeof(i32) * (size_t) kept) == 0);
	pfree(whole.ids);
	pfree(cut.ids);
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	if (size < 2)
		return FAIL(cx, STATUS_BAD_BINARY, "the options are missing");

	const Tokens special = {&(i32){SPECIAL_ID}, 1};
	AddedToken added[2][MAX_TOKENS];
	Tokenizer tokenizer = {
		.normalizer = {data[0] & 1, data[0] & 2, data[0] & 4, data[0] & 8},
		.raw_tokens = {.tokens = added[0]},
		.normalized_tokens = {.tokens = added[1]},
		.vocabulary = vocabulary_create(NULL, 4, NULL),
		.continuation = {"##", (data[0] & 16) != 0 ? 2 : 0},
		.keeps_end = data[0] & 32,
		.max_word_characters = 4 * (data[1] >> 4),
		.unknown_id = UNKNOWN_ID,
		.prefix = special,
		.suffix = special,
	};
	Piece rest = {(const char *) data + 2, size - 2};

	for (i32 id = 0; id < MAX_TOKENS; id++)
	{
		const char *newline = memchr(rest.text, '\n', rest.length);

		if (newline == NULL)
			break;

		size_t length = (size_t) (newline - rest.text);

		add_token(&tokenizer, (Piece){rest.text, length}, id);
		rest = (Piece){newline + 1, rest.length - length - 1};
	}
	check_text(&tokenizer, rest, data[1] & 15);
	vocabulary_destroy(tokenizer.vocabulary);
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	static const char *const seeds[] = {
		"\x1f\x45un\n##aff\n##able\n,\n0[MASK]\nUnaffable, [MASK] un\x07\tx",
		"\x3f\x23"
		"creme\n東\n한\n3sql\n2é\nCrème 東京 İ 한국 SQL mysql é aé \u200b👍",
		"\x02\xff"
		"a\né\n1aa\naéa aaa \xc3 \xe2\x80"};

	add_text_seeds(seeds, COUNT_OF(seeds));
	return true;
}
