/*
 * A WordPiece or Unigram tokenizer, as a Hugging Face tokenizer.json describes it. All text is
 * UTF-8.
 *
 * No library will do. Hugging Face's is in Rust, and Debian 12 does not package it. It also aborts
 * when memory runs out, and cannot be interrupted. SentencePiece is packaged, but it reads only its
 * own files, knows neither WordPiece nor added tokens, numbers its tokens otherwise, and cannot be
 * interrupted either.
 */
#pragma once

#include "onnx/text/normalize.h"
#include "onnx/text/subwords.h"

#include "utils/memutils.h"

#define MAX_TEMPLATE_PARTS 130

/* A token that is found in the text before it is split into words, such as [MASK]. */
typedef struct AddedToken
{
	i32 id;
	/* Whether it is no match inside a longer word. */
	bool is_single_word;
	/* Whether it swallows the white space beside it. */
	bool strips_left;
	bool strips_right;
} AddedToken;

/* SentencePiece's way with words: a marker stands for a space, and starts the next word. */
typedef struct Metaspace
{
	/* Empty for BERT's way, in which white space and punctuation end a word. */
	Piece marker;
	/* Whether any run of white space is one marker. Otherwise each space is one. */
	bool joins_white_space;
	/* Whether a marker is put at the start of the text, and after each added token. */
	bool marks_start;
	bool marks_after_added;
	bool splits;
} Metaspace;

/* A special token, or the place of a text. */
typedef struct TemplatePart
{
	/* -1 for a special token. */
	int text;
	i32 id;
	i32 type;
} TemplatePart;

/* How special tokens surround the texts. It has the place of each text once. */
typedef struct Template
{
	/* 0 if the tokenizer has no template for so many texts. */
	int count;
	TemplatePart parts[MAX_TEMPLATE_PARTS];
} Template;

typedef struct Tokenizer
{
	Normalizer normalizer;
	/*
	 * The added tokens that are matched in the text as it is given, and those matched in its normal
	 * form. The values are indexes into `added`.
	 */
	Vocabulary raw_tokens;
	Vocabulary normalized_tokens;
	AddedToken *added;
	Metaspace metaspace;
	Subwords subwords;
	/* For one text, and for a pair. */
	Template templates[2];
	i32 pad_id;

	/* The model takes this many tokens, and refuses that many. They are 0 until they are known. */
	int length_taken;
	int length_refused;
} Tokenizer;

/* What a model is given for a text or a pair. */
typedef struct Tokens
{
	int count;
	i32 *ids;
	/* The token_type_ids. They lie in the same allocation. */
	i32 *types;
} Tokens;

static inline int
special_token_count(const Tokenizer *tokenizer, int text_count)
{
	ASSERT(tokenizer->templates[text_count - 1].count >= text_count);
	return tokenizer->templates[text_count - 1].count - text_count;
}

/*
 * The tokens of one text or two, in the current memory context. They are cut to `max_tokens`, which
 * must leave room for the special ones. A pair loses the end of its longer text first.
 */
Tokens tokenize(const Tokenizer *tokenizer, const Piece *texts, int text_count, int max_tokens);

/* How many tokens a text has, without special ones. It stops counting at `most`. */
int count_tokens(const Tokenizer *tokenizer, Piece text, int most);
