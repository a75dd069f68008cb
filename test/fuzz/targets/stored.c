/* Fuzzes the header of a stored tensor. */
#include "fuzz/fuzz.h"

#include "core/formats/binary.h"

/* In a block of just that size, so that ASan sees any read past it. */
static bool
open_prefix(Context *cx, const u8 *data, size_t size, size_t at_hand, Tensor *tensor)
{
	u8 *copy = NULL;

	MUST(ALLOCATE(cx, copy, at_hand));
	return tensor_open(cx, memcpy(copy, data, at_hand), size, tensor);
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	Tensor header;
	Tensor tensor;
	bool opened = open_prefix(cx, data, size, LESSER(size, HEADER_BYTES(MAX_RANK)), &header);

	INSIST(opened == open_prefix(cx, data, size, size, &tensor));
	INSIST(opened || cx->error.status == STATUS_DAMAGED);
	TRY(opened);
	MUST(shape_check(cx, &tensor.shape, tensor.dtype));
	INSIST(tensor.count == shape_count(&header.shape));
	return binary_check_elements(cx, &tensor, STATUS_DAMAGED) && round_trip(cx, &tensor);
}

static bool
add_stored(Context *cx, const Tensor *tensor)
{
	add_seed(tensor->stored, HEADER_BYTES(tensor->shape.rank) + tensor_bytes(tensor));
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	return for_sample_tensors(cx, add_stored);
}
