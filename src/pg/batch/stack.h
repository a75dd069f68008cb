/* Putting one input's values for many rows end to end, as the operand of a batch. */
#pragma once

#include "pg/functions/site.h"

static inline bool
reads_stored_tensor(const SiteInput *input)
{
	return input->reading == READING_TENSOR || input->reading == READING_HEADER ||
		   input->reading == READING_PART;
}

/* Options cannot be stacked, and so split a batch into groups. */
bool can_stack(const SiteInput *input);

/* Gives the input's operand the dtype and shape of this value. */
void stack_start(Context *cx, CallSite *site, int input, NullableDatum value);
/* The Context holds the operand's data. */
bool stack_allocate(Context *cx, CallSite *site, int input, size_t rows);
/* False if the value's size, which needs no fetch, shows that it is not like the operand. */
bool may_stack(const SiteInput *input, const Operand *operand, Datum datum);
/* False if the value is not like the operand. */
bool stack_put(Context *cx, CallSite *site, int input, size_t position, NullableDatum value);
