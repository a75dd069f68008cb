/* Fuzzes the form that binary receive reads. */
#include "fuzz/fuzz.h"

#include "core/formats/binary.h"

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	Tensor tensor;
	Tensor raw;
	u8 *again = NULL;

	TRY(binary_read(cx, data, size, &tensor));
	INSIST(binary_size(&tensor) == size);
	MUST(ALLOCATE(cx, again, size) && binary_write(cx, &tensor, again));
	INSIST(memcmp(again, data, size) == 0);

	size_t bytes = tensor_bytes(&tensor);

	MUST(binary_read_raw(cx, data + size - bytes, bytes, tensor.dtype, &tensor.shape, &raw));
	INSIST(same_bits(&raw, &tensor));
	return round_trip(cx, &tensor);
}

static bool
add_sent(Context *cx, const Tensor *tensor)
{
	u8 *sent = NULL;

	TRY(ALLOCATE(cx, sent, binary_size(tensor)) && binary_write(cx, tensor, sent));
	add_seed(sent, binary_size(tensor));
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	return for_sample_tensors(cx, add_sent);
}
