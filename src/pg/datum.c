/* Tensors from datums, wherever those lie, and as datums. */
#include "pg/call.h"

#include "pg/lookahead.h"

#include "access/detoast.h"
#include "access/table.h"
#include "access/tableam.h"

void
fetch_toasted(const struct varatt_external *pointer, size_t offset, size_t bytes, void *out)
{
	if (bytes == 0)
		return;

	Relation toast = table_open(pointer->va_toastrelid, AccessShareLock);

	/* This takes a varlena, but writes only past its length word. */
	table_relation_fetch_toast_slice(toast, pointer->va_valueid,
									 VARATT_EXTERNAL_GET_EXTSIZE(*pointer), (int32) offset,
									 (int32) bytes, (struct varlena *) ((char *) out - VARHDRSZ));
	table_close(toast, AccessShareLock);
}

/* As detoast_attr() would, but into memory from our allocator. */
static struct varlena *
fetch_uncompressed(Context *cx, const struct varatt_external *pointer, MemoryContext memory)
{
	int32 size = VARATT_EXTERNAL_GET_EXTSIZE(*pointer);
	struct varlena *value = context_allocate_in(cx, memory, (size_t) size + VARHDRSZ);

	CHECK(value != NULL);
	SET_VARSIZE(value, size + VARHDRSZ);
	fetch_toasted(pointer, 0, (size_t) size, VARDATA(value));
	return value;
}

struct varlena *
flat_value(Context *cx, Datum datum, MemoryContext memory)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);

	if (likely(!VARATT_IS_EXTENDED(value) && (uintptr_t) value % sizeof(f64) == 0))
		return value;
	if (VARATT_IS_EXTERNAL_ONDISK(value))
	{
		struct varatt_external pointer;

		VARATT_EXTERNAL_GET_POINTER(pointer, value);
		if (!VARATT_EXTERNAL_IS_COMPRESSED(pointer))
			return fetch_uncompressed(cx, &pointer, memory);
	}

	MemoryContext before = MemoryContextSwitchTo(memory);

	value = pg_detoast_datum_copy(value);
	MemoryContextSwitchTo(before);
	return value;
}

void
open_datum(Context *cx, Datum datum, Tensor *tensor)
{
	struct varlena *value = flat_value(cx, datum, CurrentMemoryContext);

	if (PointerGetDatum(value) != datum)
		context_hold(cx, value);
	lookahead_note(value);
	CHECK(tensor_open(cx, value, VARSIZE(value), tensor));
}

Tensor
header_of_datum(Context *cx, Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	Tensor tensor;

	if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
	{
		value = detoast_attr_slice(value, 0, HEADER_BYTES(MAX_RANK) - VARHDRSZ);
		context_hold(cx, value);

		bool is_whole = VARSIZE(value) < HEADER_BYTES(MAX_RANK);

		CHECK(tensor_open(cx, value, is_whole ? VARSIZE(value) : toast_raw_datum_size(datum),
						  &tensor));
	}
	else
		tensor = tensor_of_datum(cx, datum);
	tensor.data = NULL;
	tensor.stored = NULL;
	return tensor;
}

Datum
tensor_datum(Context *cx, const Tensor *tensor)
{
	StoredHeader *stored = tensor->stored;

	if (stored == NULL)
	{
		Tensor copy;

		CHECK(tensor_from_data(cx, tensor->dtype, &tensor->shape, tensor->data, &copy));
		stored = copy.stored;
	}
	/* An argument that is handed back has its size, and may lie in a shared buffer. */
	if (stored->size_word == 0)
		SET_VARSIZE(stored, HEADER_BYTES(tensor->shape.rank) + tensor_bytes(tensor));
	context_keep(cx, stored);
	return PointerGetDatum(stored);
}

void *
allocate_result(Context *cx, size_t bytes)
{
	void *block = context_allocate_in(cx, NULL, bytes);

	CHECK(block != NULL);
	return block;
}

bytea *
new_bytea(Context *cx, size_t size)
{
	bytea *bytes = allocate_result(cx, VARHDRSZ + size);

	SET_VARSIZE(bytes, VARHDRSZ + size);
	return bytes;
}

Datum
varlena_result(Context *cx, const char *head, size_t head_size, const void *body, size_t body_size)
{
	bytea *value = new_bytea(cx, head_size + body_size);

	memcpy(VARDATA(value), head, head_size);
	CHECK(context_copy(cx, VARDATA(value) + head_size, body, body_size));
	return end_call(cx, PointerGetDatum(value));
}
