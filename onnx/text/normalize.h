/* The normal form of a text, which is what a tokenizer splits into words. */
#pragma once

#include "onnx/text/character_map.h"

#define MAX_NORMALIZER_STEPS 16

typedef struct BertOptions
{
	/* Drops control characters, and turns all white space into spaces. */
	bool cleans;
	/* Puts spaces around each Chinese character. */
	bool spaces_chinese;
	bool strips_accents;
	bool lowercases;
} BertOptions;

typedef struct Replacement
{
	/* Not empty. */
	Piece pattern;
	Piece content;
	/* Whether a match is a run of two or more of the pattern. */
	bool matches_runs;
} Replacement;

typedef struct NormalizerStep
{
	enum
	{
		NORMALIZE_BERT,
		NORMALIZE_MAP,
		NORMALIZE_REPLACE,
		NORMALIZE_STRIP_LEFT,
		NORMALIZE_STRIP_RIGHT
	} kind;
	union
	{
		BertOptions bert;
		CharacterMap map;
		Replacement replacement;
	};
} NormalizerStep;

typedef struct Normalizer
{
	int count;
	NormalizerStep steps[MAX_NORMALIZER_STEPS];
} Normalizer;

/* The result lies in `text`, or in one of the two buffers. */
Piece normalize(const Normalizer *normalizer, Piece text, StringInfoData buffers[2]);
