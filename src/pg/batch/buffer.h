/* The rows of one batch, copied from a plan node and kept column by column. */
#pragma once

#include "pg/storage/lookahead.h"

#include "executor/tuptable.h"

typedef struct BufferColumn
{
	NullableDatum *values;
	int16 length;
	bool is_by_value;
	/* Where the last row's value lay before it was copied, and whether every row's was the same. */
	Datum last_source;
	bool is_uniform;
	Lookahead lookahead;
} BufferColumn;

typedef struct RowBuffer
{
	MemoryContext memory;
	int column_count;
	BufferColumn *columns;
	int rows;
	/* What the rows take, copies included. */
	size_t bytes;
	/* The unused part of the block that copies go into. */
	char *room;
	size_t room_bytes;
} RowBuffer;

void buffer_start(RowBuffer *buffer, TupleDesc columns);

/* Frees all that is in the buffer's memory, and makes room for `capacity` rows. */
void buffer_reset(RowBuffer *buffer, int capacity);

/* Copies the value, unless it is that of the row before. */
void buffer_set(RowBuffer *buffer, BufferColumn *column, int row, Datum value, bool is_null);

/* Fills the slot's first `column_count` values, which point into the buffer. */
static inline void
buffer_load(const RowBuffer *buffer, int row, TupleTableSlot *slot, int column_count)
{
	for (int i = 0; i < column_count; i++)
	{
		slot->tts_values[i] = buffer->columns[i].values[row].value;
		slot->tts_isnull[i] = buffer->columns[i].values[row].isnull;
	}
}
