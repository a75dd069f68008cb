/* The rows of one batch, copied from a plan node and kept column by column. */
#include "pg/batch/buffer.h"

#include "pg/call.h"

#include "utils/datum.h"
#include "utils/memutils.h"

#define BLOCK_BYTES ((size_t) 32 << 10)
/* A context keeps its first block when it is reset, so a usual batch never calls malloc(). */
#define KEPT_BYTES ((size_t) 64 << 10)

void
buffer_start(RowBuffer *buffer, TupleDesc columns)
{
	*buffer = (RowBuffer){.memory = AllocSetContextCreate(CurrentMemoryContext, "tensor batch", 0,
														  KEPT_BYTES, 16 * KEPT_BYTES),
						  .column_count = columns->natts,
						  .columns = palloc0(sizeof(BufferColumn) * (size_t) columns->natts)};
	for (int i = 0; i < columns->natts; i++)
	{
		buffer->columns[i].length = TupleDescAttr(columns, i)->attlen;
		buffer->columns[i].is_by_value = TupleDescAttr(columns, i)->attbyval;
	}
}

void
buffer_reset(RowBuffer *buffer, int capacity)
{
	size_t column_bytes = sizeof(NullableDatum) * (size_t) capacity;

	MemoryContextReset(buffer->memory);
	buffer->rows = 0;
	buffer->room_bytes = 0;
	buffer->bytes = column_bytes * (size_t) buffer->column_count;
	for (int i = 0; i < buffer->column_count && capacity > 0; i++)
	{
		buffer->columns[i].values = MemoryContextAlloc(buffer->memory, column_bytes);
		buffer->columns[i].is_uniform = true;
	}
}

static void *
take_room(RowBuffer *buffer, size_t size)
{
	size = DOUBLEALIGN(size);
	buffer->bytes += size;
	if (size > BLOCK_BYTES / 4)
		return MemoryContextAlloc(buffer->memory, size);
	if (size > buffer->room_bytes)
	{
		buffer->room = MemoryContextAlloc(buffer->memory, BLOCK_BYTES);
		buffer->room_bytes = BLOCK_BYTES;
	}
	buffer->room += size;
	buffer->room_bytes -= size;
	return buffer->room - size;
}

/* Unlike a pointer into a TOAST table, a pointer to memory is good only until the next row. */
static Datum
flat_copy(RowBuffer *buffer, struct varlena *value)
{
	MemoryContext before = MemoryContextSwitchTo(buffer->memory);
	struct varlena *copy = pg_detoast_datum_copy(value);

	MemoryContextSwitchTo(before);
	buffer->bytes += VARSIZE(copy);
	return PointerGetDatum(copy);
}

static Datum
copy_value(RowBuffer *buffer, BufferColumn *column, int row, Datum value)
{
	struct varlena *source = (struct varlena *) DatumGetPointer(value);

	if (column->length == -1 && VARATT_IS_EXTERNAL(source) && !VARATT_IS_EXTERNAL_ONDISK(source))
		return flat_copy(buffer, source);

	size_t size =
		column->length == -1 ? VARSIZE_ANY(source) : datumGetSize(value, false, column->length);

	/* A join repeats its inner row. The address alone proves nothing, since memory is reused. */
	if (row > 0 && !column->values[row - 1].isnull && column->length == -1)
	{
		const void *last = DatumGetPointer(column->values[row - 1].value);

		if ((value == column->last_source || VARATT_IS_EXTERNAL(source)) &&
			VARSIZE_ANY(last) == size && memcmp(last, source, size) == 0)
			return PointerGetDatum(last);
	}
	column->last_source = value;
	return PointerGetDatum(memcpy(take_room(buffer, size), source, size));
}

void
buffer_set(RowBuffer *buffer, BufferColumn *column, int row, Datum value, bool is_null)
{
	NullableDatum *own = &column->values[row];

	own->isnull = is_null;
	own->value = is_null ? 0 : column->is_by_value ? value : copy_value(buffer, column, row, value);
	column->is_uniform &=
		own->value == column->values[0].value && is_null == column->values[0].isnull;
}
