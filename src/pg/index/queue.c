/* The rows that a search has measured and not yet returned, nearest first. */
#include "pg/index/queue.h"

#include "core/base/assert.h"

#include "access/htup_details.h"
#include "catalog/pg_operator.h"
#include "miscadmin.h"
#include "utils/float.h"
#include "utils/memutils.h"

/* A guess for an empty queue. Few rows take more, since a wide one waits without its columns. */
#define LARGE_ROW_BYTES 512

typedef struct QueuedRow
{
	pairingheap_node node;
	float8 distance;
	MinimalTuple tuple;
} QueuedRow;

/* The heap keeps its greatest on top. */
static int
compare_rows(const pairingheap_node *a, const pairingheap_node *b, void *unused)
{
	return float8_cmp_internal(((const QueuedRow *) b)->distance,
							   ((const QueuedRow *) a)->distance);
}

static size_t
row_bytes(QueuedRow *row)
{
	return GetMemoryChunkSpace(row) + GetMemoryChunkSpace(row->tuple);
}

void
queue_start(RowQueue *queue, TupleTableSlot *slot)
{
	*queue =
		(RowQueue){.memory = CurrentMemoryContext, .slot = slot, .heap.ph_compare = compare_rows};
}

void
queue_end(RowQueue *queue)
{
	ExecClearTuple(queue->slot);
	if (queue->sort != NULL)
		tuplesort_end(queue->sort);
	queue->sort = NULL;
}

static bool
take_from_heap(RowQueue *queue)
{
	if (queue->count == 0)
		return false;

	QueuedRow *row = (QueuedRow *) pairingheap_remove_first(&queue->heap);

	queue->count--;
	queue->bytes -= row_bytes(row);
	ExecStoreMinimalTuple(row->tuple, queue->slot, true);
	pfree(row);
	return true;
}

/* The sort gets the rest of work_mem. */
static size_t
most_heap_bytes(void)
{
	return (size_t) work_mem * 1024 / 3;
}

void
queue_start_sort(RowQueue *queue)
{
	if (queue->sort != NULL)
		return;

	MemoryContext before = MemoryContextSwitchTo(queue->memory);

	queue->sort = tuplesort_begin_heap(queue->slot->tts_tupleDescriptor, 1, &(AttrNumber){1},
									   &(Oid){Float8LessOperator}, &(Oid){InvalidOid},
									   &(bool){false}, work_mem / 3 * 2, NULL, 0);
	MemoryContextSwitchTo(before);
	while (take_from_heap(queue))
		tuplesort_puttupleslot(queue->sort, queue->slot);
}

void
queue_put(RowQueue *queue, TupleTableSlot *slot)
{
	if (queue->sort != NULL)
	{
		tuplesort_puttupleslot(queue->sort, slot);
		return;
	}

	MemoryContext before = MemoryContextSwitchTo(queue->memory);
	QueuedRow *row = palloc(sizeof(QueuedRow));

	ASSERT(slot->tts_nvalid > 0 && !slot->tts_isnull[0]);
	row->distance = DatumGetFloat8(slot->tts_values[0]);
	row->tuple = ExecCopySlotMinimalTuple(slot);
	MemoryContextSwitchTo(before);
	pairingheap_add(&queue->heap, &row->node);
	queue->count++;
	queue->bytes += row_bytes(row);
	if (queue->bytes > most_heap_bytes())
		queue_start_sort(queue);
}

void
queue_finish_sort(RowQueue *queue)
{
	tuplesort_performsort(queue->sort);
}

size_t
queue_room(const RowQueue *queue)
{
	size_t each = queue->count > 0 ? queue->bytes / queue->count : LARGE_ROW_BYTES;
	/* The margin is for rows that turn out larger, or more, than expected. */
	size_t most = most_heap_bytes() / 4 * 3;

	ASSERT(queue->sort == NULL);
	return (most - Min(queue->bytes, most)) / each;
}

float8
queue_least(RowQueue *queue)
{
	ASSERT(queue->sort == NULL);
	return queue->count > 0 ? ((QueuedRow *) pairingheap_first(&queue->heap))->distance
							: get_float8_nan();
}

bool
queue_take(RowQueue *queue)
{
	return queue->sort != NULL ? tuplesort_gettupleslot(queue->sort, true, false, queue->slot, NULL)
							   : take_from_heap(queue);
}
