/* A tensor in memory, and the stored form that it is built in. */
#include "core/base/tensor.h"

void
tensor_write_header(const Tensor *tensor, StoredHeader *header)
{
	int rank = tensor->shape.rank;

	ASSERT(rank >= 0 && rank <= MAX_RANK);
	ASSERT(tensor->dtype >= 0 && tensor->dtype < DTYPE_COUNT);
	*header = (StoredHeader){0, STORAGE_VERSION, (u8) tensor->dtype, (u8) rank, 0};
	for (int axis = 0; axis < rank; axis += 2)
	{
		header->lengths[axis] = tensor->shape.lengths[axis];
		header->lengths[axis + 1] = axis + 1 < rank ? tensor->shape.lengths[axis + 1] : 0;
	}
}

bool
tensor_allocate(Context *cx, Tensor *tensor)
{
	ASSERT(tensor->count == shape_count(&tensor->shape));
	ASSERT(tensor_bytes(tensor) <= MAX_DATA_BYTES);

	int rank = tensor->shape.rank;
	StoredHeader *header = context_allocate(cx, HEADER_BYTES(rank) + tensor_bytes(tensor));

	TRY(header != NULL);
	tensor_write_header(tensor, header);
	tensor->stored = header;
	tensor->data = (char *) header + HEADER_BYTES(rank);
	return context_touch(cx, tensor->data, tensor_bytes(tensor));
}

bool
tensor_new(Context *cx, DType dtype, const Shape *shape, Tensor *result)
{
	TRY(shape_check(cx, shape, dtype));
	result->dtype = dtype;
	result->shape = *shape;
	result->count = shape_count(shape);
	return tensor_allocate(cx, result);
}

bool
tensor_from_data(Context *cx, DType dtype, const Shape *shape, const void *data, Tensor *result)
{
	TRY(tensor_new(cx, dtype, shape, result));
	return context_copy(cx, result->data, data, tensor_bytes(result));
}

bool
tensor_filled(Context *cx, DType dtype, const Shape *shape, const Element *element, Tensor *result)
{
	const size_t piece = (size_t) 1 << 18;

	TRY(tensor_new(cx, dtype, shape, result));
	for (size_t done = 0; done < result->count; done += piece)
	{
		TRY(context_continue(cx));
		cx->host->kernels->layout->splat[dtype_size(dtype)](tensor_at(result, done), element,
															LESSER(piece, result->count - done));
	}
	return true;
}

static bool
fail_damaged(Context *cx, const char *problem)
{
	error_set(cx, STATUS_DAMAGED, "stored tensor is damaged");
	return FAIL_DETAIL(cx, "%s", problem);
}

bool
tensor_open(Context *cx, void *stored, size_t size, Tensor *result)
{
	StoredHeader *header = stored;

	if (size < sizeof(StoredHeader))
		return fail_damaged(cx, "It is shorter than a header.");
	if (header->version != STORAGE_VERSION)
	{
		error_set(cx, STATUS_DAMAGED, "stored tensor has unknown format version %d",
				  header->version);
		return FAIL_HINT(cx, "It may have been written by a later release of the extension.");
	}
	if (header->dtype >= DTYPE_COUNT || header->rank > MAX_RANK || header->reserved != 0 ||
		size < HEADER_BYTES(header->rank))
		return fail_damaged(cx, "Its header is invalid.");

	size_t count = 1;
	size_t extent = dtype_size(header->dtype);

	for (int axis = 0; axis < header->rank; axis++)
	{
		/* A negative length reads as a huge one. */
		u32 length = (u32) header->lengths[axis];

		count *= length;
		extent *= GREATER(length, 1);
		if (extent > MAX_DATA_BYTES)
			return fail_damaged(cx, "Its shape is past the limits.");
		result->shape.lengths[axis] = (i32) length;
	}
	if (size != HEADER_BYTES(header->rank) + count * dtype_size(header->dtype))
		return fail_damaged(cx, "Its size does not match its shape.");
	result->dtype = (DType) header->dtype;
	result->shape.rank = header->rank;
	result->count = count;
	result->data = (char *) stored + HEADER_BYTES(header->rank);
	result->stored = header;
	return true;
}
