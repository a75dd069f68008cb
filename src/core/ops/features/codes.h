/*
 * The operand of a parameter that takes labels or tokens. Only the caller can compare or read those
 * values, so it passes their codes: a label's position among its categories, or a token's hash.
 */
#pragma once

#include "core/base/operand.h"

/* The operand's data. It has the same size for any count, so the rows of a batch can be stacked. */
typedef struct Codes
{
	const u32 *values;
	size_t count;
} Codes;

static inline void
operand_set_codes(Operand *operand, Codes *codes)
{
	const i32 words = sizeof(Codes) / sizeof(u64);

	operand->kind = OPERAND_TENSOR;
	operand->tensor = (Tensor){DT_u64, {1, {words}}, (size_t) words, codes, NULL};
}
