/* Keeps copies of the rows that were offered with the highest priorities. */
#include "core/fit/reservoir.h"

bool
reservoir_start(const Blocks *blocks, size_t capacity, Reservoir *reservoir)
{
	Context *cx = blocks->cx;

	ASSERT(capacity > 0);
	*reservoir = (Reservoir){.blocks = blocks, .capacity = capacity};
	reservoir->rows = context_allocate(cx, capacity * blocks->stride * dtype_size(blocks->dtype));
	return reservoir->rows != NULL && ALLOCATE(cx, reservoir->weights, capacity) &&
		   ALLOCATE(cx, reservoir->heap, capacity);
}

void
reservoir_add(Reservoir *reservoir, const void *row, f64 priority, f64 weight)
{
	const Blocks *blocks = reservoir->blocks;
	ReservoirEntry *heap = reservoir->heap;
	bool is_full = reservoir->count == reservoir->capacity;
	size_t slot = is_full ? heap[0].slot : reservoir->count++;
	size_t at = is_full ? 0 : slot;

	for (; at > 0 && heap[(at - 1) / 2].priority > priority; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	for (size_t child = 1; is_full && child < reservoir->count; at = child, child = 2 * at + 1)
	{
		child += child + 1 < reservoir->count && heap[child + 1].priority < heap[child].priority;
		if (heap[child].priority >= priority)
			break;
		heap[at] = heap[child];
	}
	heap[at] = (ReservoirEntry){priority, slot};
	reservoir->weights[slot] = weight;
	memcpy((void *) block_row(blocks, reservoir->rows, slot), row,
		   blocks->stride * dtype_size(blocks->dtype));
}
