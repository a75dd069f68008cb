/* The equation of an einsum, matched to the shapes of its operands. */
#pragma once

#include "core/graph/graph.h"

/* A label is a letter, in the order of ASCII, or one of the axes that "..." stands for. */
#define LETTER_LABELS 52
#define LABEL_COUNT (LETTER_LABELS + MAX_RANK)

/* Bit n stands for label n. An operator's state is aligned to only 8 bytes. */
typedef unsigned __int128 LabelSet __attribute__((aligned(8)));

/* The label of each axis of a tensor. */
typedef struct Labels
{
	int count;
	u8 items[MAX_RANK];
} Labels;

typedef struct Equation
{
	int operand_count;
	Labels operands[MAX_ARGUMENTS];
	Labels output;
	/* The length of each label's axes, apart from any of length 1 that broadcast. */
	i32 lengths[LABEL_COUNT];
} Equation;

bool equation_read(Context *cx, const char *text, size_t length, const Operand *const *operands,
				   int operand_count, Equation *equation);

static inline LabelSet
label_set_of(int label)
{
	ASSERT(label >= 0 && label < LABEL_COUNT);
	return (LabelSet) 1 << label;
}

static inline LabelSet
labels_as_set(const Labels *labels)
{
	LabelSet set = 0;

	for (int i = 0; i < labels->count; i++)
		set |= label_set_of(labels->items[i]);
	return set;
}
