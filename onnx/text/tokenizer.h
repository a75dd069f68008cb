/* BERT's WordPiece tokenizer, as a Hugging Face tokenizer.json describes it. All text is UTF-8. */
#pragma once

#include "onnx/text/normalize.h"
#include "onnx/text/vocabulary.h"

typedef struct Tokens
{
	i32 *ids;
	int count;
} Tokens;

/* A token that is found in the text before it is split into words, such as [MASK]. */
typedef struct AddedToken
{
	Piece piece;
	i32 id;
	/* Whether it is no match inside a longer word. */
	bool is_single_word;
} AddedToken;

typedef struct AddedTokens
{
	AddedToken *tokens;
	int count;
	bool starts_with[256];
} AddedTokens;

typedef struct Tokenizer
{
	Normalizer normalizer;
	/* Those that are matched in the text as it is given, and those matched in its normal form. */
	AddedTokens raw_tokens;
	AddedTokens normalized_tokens;

	vocabulary_hash *vocabulary;
	size_t longest_piece;
	/* What a piece that continues a word starts with. */
	Piece continuation;
	int max_word_characters;
	i32 unknown_id;
	i32 pad_id;

	/* The special tokens around a text, and how many of the text's own may come between. */
	Tokens prefix;
	Tokens suffix;
	int max_text_tokens;
	bool keeps_end;
} Tokenizer;

/* The ids are in the current memory context. */
Tokens tokenize(const Tokenizer *tokenizer, const char *text, size_t length);
