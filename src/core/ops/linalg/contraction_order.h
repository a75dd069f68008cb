/* Choosing the order in which an einsum multiplies its operands, two at a time. */
#pragma once

#include "core/ops/linalg/equation.h"

/* The product takes the place of term `left`. The last term then moves to the place of `right`. */
typedef struct Contraction
{
	/* The labels that the output or another term still needs. The others are summed over. */
	LabelSet kept;
	u8 left;
	u8 right;
} Contraction;

/* `terms` holds the labels of each operand, and is used up. There are `count` - 1 contractions. */
bool order_contractions(Context *cx, const Equation *equation, LabelSet *terms, int count,
						Contraction *order);
