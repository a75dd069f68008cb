/* The rows of one group of an aggregate, in work_mem and then in a temporary file. */
#pragma once

#include "pg/fit/site.h"

#include "core/fit/blocks.h"

/* Consecutive rows of one dtype. */
typedef struct Extent
{
	size_t first;
	size_t count;
	DType dtype;
	/* NULL if they are in the file. */
	char *data;
	off_t offset;
} Extent;

typedef struct RowStore
{
	/* Its dtype is the widest that any extent has. */
	TrainingRows rows;
	MemoryContext memory;
	struct SpillFile *file;
	Extent *extents;
	size_t extent_count;
	size_t extent_capacity;
	/* The rows after the last extent, in a buffer that has room for so many bytes. */
	Extent tail;
	size_t tail_bytes;
} RowStore;

/* For rows of `width` elements. The store and all that it allocates are in `memory`. */
void row_store_start(RowStore *store, size_t width, MemoryContext memory);

void row_store_make_room(Context *cx, FunctionCallInfo fcinfo, RowStore *store, DType dtype);

/* Gives the place for one more row, of float32 or float64. Only a transition function may ask. */
static inline void *
row_store_append(Context *cx, FunctionCallInfo fcinfo, RowStore *store, DType dtype)
{
	size_t row_bytes = store->rows.width * dtype_size(dtype);

	if (unlikely(dtype != store->tail.dtype ||
				 (store->tail.count + 1) * row_bytes > store->tail_bytes))
		row_store_make_room(cx, fcinfo, store, dtype);
	store->rows.count++;
	return store->tail.data + store->tail.count++ * row_bytes;
}
