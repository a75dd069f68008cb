/* Finding the key at a rank of the sorted order, in linear time and without moving anything. */
#pragma once

#include "core/reduce/sort_key.h"

/* The keys in [low, high], of which the lane has `count`, all equal; and one's rank among them. */
typedef struct KeyRange
{
	u64 low;
	u64 high;
	size_t count;
	size_t rank;
} KeyRange;

bool select_rank(Context *cx, Ordering ordering, const void *lane, size_t length, size_t rank,
				 KeyRange *selection);
