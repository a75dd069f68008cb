/* Results as datums. */
#include "pg/call.h"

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
