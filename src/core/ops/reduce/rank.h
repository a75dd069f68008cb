/* Finding the key at a rank of the sorted order, in linear time and without moving anything. */
#pragma once

#include "core/ops/reduce/sort_key.h"

/*
 * The line has `count` keys in [low, high], and they are all equal. The wanted key is the one at
 * `rank` among them.
 */
typedef struct KeyRange
{
	u64 low;
	u64 high;
	size_t count;
	size_t rank;
} KeyRange;

bool select_rank(Context *cx, Ordering ordering, const void *line, size_t length, size_t rank,
				 KeyRange *selection);
