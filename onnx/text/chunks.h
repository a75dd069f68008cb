/* Cutting a text into chunks that each have at most so many tokens. */
#pragma once

#include "onnx/text/tokenizer.h"

/* The bytes from `start` up to `end`. */
typedef struct Chunk
{
	int start;
	int end;
	/* Without the special ones. */
	int tokens;
} Chunk;

typedef struct Chunker
{
	const Tokenizer *tokenizer;
	Piece text;
	/* The tokens that a chunk may have, and those that it may repeat. Special ones do not count. */
	int room;
	int overlap;
} Chunker;

/*
 * Replaces a chunk by the next one, which starts later and ends later. Start with zeros, and stop
 * at the text's end. False if not even one character fits.
 */
bool next_chunk(const Chunker *chunker, Chunk *chunk);
