/* Reading part of a stored tensor without fetching the rest of it. */
#include "pg/storage/partial.h"

#include "pg/storage/fetch.h"
#include "pg/storage/toast.h"

#include "access/detoast.h"

/* Up to here, one trip for the whole value beats one for the header and one for a part. */
#define SMALL_VALUE_BYTES 12288

bool
is_read_in_parts(Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	struct varatt_external pointer;

	if (!VARATT_IS_EXTERNAL_ONDISK(value))
		return false;
	VARATT_EXTERNAL_GET_POINTER(pointer, value);
	return !VARATT_EXTERNAL_IS_COMPRESSED(pointer) && pointer.va_rawsize > SMALL_VALUE_BYTES;
}

PartialTensor
partial_open(Context *cx, Datum datum)
{
	PartialTensor source;

	if (is_read_in_parts(datum))
	{
		VARATT_EXTERNAL_GET_POINTER(source.pointer, DatumGetPointer(datum));
		source.tensor = header_of_datum(cx, datum);
	}
	else
		source.tensor = tensor_of_datum(cx, datum);
	return source;
}

/* A new tensor that holds the stored elements from `begin` on. */
static Tensor
fetch_elements(Context *cx, const PartialTensor *source, size_t begin, const Shape *shape)
{
	const Tensor *whole = &source->tensor;
	size_t offset = HEADER_BYTES(whole->shape.rank) - VARHDRSZ + begin * dtype_size(whole->dtype);
	Tensor part;

	CHECK(tensor_new(cx, whole->dtype, shape, &part));
	fetch_toasted(&source->pointer, offset, tensor_bytes(&part), part.data);
	return part;
}

Tensor
partial_read(Context *cx, const PartialTensor *source, const Selection *selection)
{
	Tensor held = source->tensor;
	Selection within = *selection;
	Tensor result;

	if (held.data == NULL)
	{
		Shape shape = walk_shape(&selection->walk);
		Walk merged = walk_merged(&selection->walk);
		size_t begin = 0;
		size_t end = 0;

		selection_bounds(selection, &begin, &end);
		if (begin == end || walk_is_dense(&merged))
			return fetch_elements(cx, source, begin, &shape);
		held = fetch_elements(cx, source, begin, &(Shape){1, {(i32) (end - begin)}});
		within.offset -= (ptrdiff_t) begin;
	}
	CHECK(selection_read(cx, &held, &within, &result));
	return result;
}

/* An error jumps out through the executor, which holds nothing but memory while it reads a view. */
static bool
read_part_for_core(Context *cx, const void *unfetched, const Selection *selection, Tensor *result)
{
	*result = partial_read(cx, unfetched, selection);
	return true;
}

void
partial_install(void)
{
	backend_host.read_part = read_part_for_core;
}
