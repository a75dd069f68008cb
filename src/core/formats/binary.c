/* The form that binary send and receive use. */
#include "core/formats/binary.h"

#define WIRE_VERSION 1

static size_t
header_size(int rank)
{
	return 4 + sizeof(i32) * (size_t) rank;
}

size_t
binary_size(const Tensor *tensor)
{
	return header_size(tensor->shape.rank) + tensor_bytes(tensor);
}

bool
binary_write(Context *cx, const Tensor *tensor, u8 *out)
{
	int rank = tensor->shape.rank;

	ASSERT(tensor->count == shape_count(&tensor->shape));
	memcpy(out, (u8[]){WIRE_VERSION, (u8) tensor->dtype, (u8) rank, 0}, 4);
	memcpy(out + 4, tensor->shape.lengths, sizeof(i32) * (size_t) rank);
	return context_copy(cx, out + header_size(rank), tensor->data, tensor_bytes(tensor));
}

static bool
fail_binary(Context *cx, const char *cause)
{
	error_set(cx, STATUS_BAD_BINARY, "invalid binary tensor: %s", cause);
	return FAIL_HINT(cx, "Raw element bytes, such as a Float32Array's, have no header. Send an "
						 "array or JSON text, or pass the bytes to tensor_from_bytes().");
}

bool
binary_read(Context *cx, const u8 *data, size_t size, Tensor *result)
{
	if (size < header_size(0))
		return fail_binary(cx, "it is shorter than a header");
	if (data[0] != WIRE_VERSION)
		return fail_binary(cx, "its format version is unknown");
	if (data[1] >= DTYPE_COUNT || data[2] > MAX_RANK || data[3] != 0 || size < header_size(data[2]))
		return fail_binary(cx, "its header is malformed");

	DType dtype = (DType) data[1];
	Shape shape = {.rank = data[2]};

	memcpy(shape.lengths, data + 4, sizeof(i32) * (size_t) shape.rank);
	if (!shape_check(cx, &shape, dtype))
		return cx->error.status != STATUS_LIMIT && fail_binary(cx, "it has a negative length");
	if (size != header_size(shape.rank) + shape_count(&shape) * dtype_size(dtype))
		return fail_binary(cx, "its size does not match its shape");
	TRY(tensor_from_data(cx, dtype, &shape, data + header_size(shape.rank), result));
	return binary_check_elements(cx, result, STATUS_BAD_BINARY);
}

bool
binary_read_raw(Context *cx, const u8 *data, size_t size, DType dtype, const Shape *wanted,
				Tensor *result)
{
	Shape flat = {0};
	Shape shape;

	if (size % dtype_size(dtype) != 0)
		return FAIL(cx, STATUS_BAD_BINARY, "%zu bytes are not a whole number of %s elements", size,
					dtype_name(dtype));
	TRY(shape_append(cx, &flat, (i64) (size / dtype_size(dtype))));
	if (!shape_resolve(cx, &flat, wanted, &shape))
		return cx->error.status == STATUS_DATA &&
			   FAIL(cx, STATUS_BAD_BINARY, "%zu bytes do not match shape %s of %s", size,
					shape_text(wanted).text, dtype_name(dtype));
	TRY(tensor_from_data(cx, dtype, &shape, data, result));
	return binary_check_elements(cx, result, STATUS_BAD_BINARY);
}

bool
binary_check_elements(Context *cx, const Tensor *tensor, Status status)
{
	const u8 *bytes = tensor->data;

	for (size_t i = 0; tensor->dtype == DT_b8 && i < tensor->count; i++)
	{
		TRY(context_continue_at(cx, i));
		if (bytes[i] > 1)
			return FAIL(cx, status, "bool element %zu has the byte value %d, not 0 or 1", i,
						bytes[i]);
	}
	return true;
}
