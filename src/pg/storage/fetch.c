/* Tensors from datums, wherever those lie. */
#include "pg/storage/fetch.h"

#include "pg/storage/lookahead.h"
#include "pg/storage/toast.h"

#include "access/detoast.h"

/* The first `size` stored bytes of a value in a TOAST table. */
static struct varlena *
fetch_start(Context *cx, const struct varatt_external *pointer, size_t size, MemoryContext memory)
{
	struct varlena *value = context_allocate_in(cx, memory, size + VARHDRSZ);

	CHECK(value != NULL);
	SET_VARSIZE(value, size + VARHDRSZ);
	fetch_toasted(pointer, 0, size, VARDATA(value));
	return value;
}

struct varlena *
flat_value(Context *cx, Datum datum, MemoryContext memory)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	struct varlena *compressed = NULL;

	if (likely(!VARATT_IS_EXTENDED(value) && (uintptr_t) value % sizeof(f64) == 0))
		return value;
	if (VARATT_IS_EXTERNAL_ONDISK(value))
	{
		struct varatt_external pointer;

		VARATT_EXTERNAL_GET_POINTER(pointer, value);
		if (!VARATT_EXTERNAL_IS_COMPRESSED(pointer))
			return fetch_start(cx, &pointer, VARATT_EXTERNAL_GET_EXTSIZE(pointer), memory);
		value = compressed =
			fetch_start(cx, &pointer, VARATT_EXTERNAL_GET_EXTSIZE(pointer), CurrentMemoryContext);
		SET_VARSIZE_COMPRESSED(compressed, VARSIZE(compressed));
	}

	MemoryContext before = MemoryContextSwitchTo(memory);

	value = pg_detoast_datum_copy(value);
	MemoryContextSwitchTo(before);
	if (compressed != NULL)
		pfree(compressed);
	return value;
}

void
open_datum(Context *cx, Datum datum, Tensor *tensor)
{
	struct varlena *value = flat_value(cx, datum, CurrentMemoryContext);

	if (PointerGetDatum(value) != datum)
		context_hold(cx, value);
	CHECK(tensor_open(cx, value, VARSIZE(value), tensor));
}

void
prefetch_next_arg(FunctionCallInfo fcinfo, int n)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (unlikely(function->fn_extra == NULL))
		function->fn_extra = MemoryContextAllocZero(function->fn_mcxt, sizeof(Lookahead));
	guess_next_row(function->fn_extra, (struct varlena *) PG_GETARG_POINTER(n));
	finish_prefetch(function->fn_extra);
}

/* As much of the start of an external or compressed value as the longest header takes. */
static struct varlena *
fetch_header(Context *cx, struct varlena *value)
{
	size_t size = HEADER_BYTES(MAX_RANK) - VARHDRSZ;

	if (VARATT_IS_EXTERNAL_ONDISK(value))
	{
		struct varatt_external pointer;

		VARATT_EXTERNAL_GET_POINTER(pointer, value);
		if (!VARATT_EXTERNAL_IS_COMPRESSED(pointer))
			return fetch_start(cx, &pointer, Min(size, VARATT_EXTERNAL_GET_EXTSIZE(pointer)),
							   CurrentMemoryContext);
	}
	return detoast_attr_slice(value, 0, (int32) size);
}

Tensor
header_of_datum(Context *cx, Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	Tensor tensor;

	if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
	{
		value = fetch_header(cx, value);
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
