/* Sorting and selecting along an axis. Both are stable, put NaN last, and take linear time. */
#pragma once

#include "core/sort_key.h"
#include "core/tensor.h"

bool tensor_sort(Context *cx, const Tensor *source, i32 axis, bool descending, Tensor *result);
bool tensor_argsort(Context *cx, const Tensor *source, i32 axis, bool descending, Tensor *result);
bool tensor_top_k(Context *cx, const Tensor *source, i32 k, i32 axis, Tensor *scores,
				  Tensor *indices);

/* The keys in [low, high], of which the lane has `count`, all equal; and one's rank among them. */
typedef struct KeyRange
{
	u64 low;
	u64 high;
	size_t count;
	size_t rank;
} KeyRange;

/* Finds the key that sorting would put at `rank`, without moving anything. */
bool select_rank(Context *cx, Ordering ordering, const void *lane, size_t length, size_t rank,
				 KeyRange *selection);
