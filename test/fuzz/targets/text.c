/* Fuzzes a tensor's text form, in every dialect. */
#include "fuzz/fuzz.h"

#include "core/formats/text.h"

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	Tensor tensor;
	char *summary = NULL;

	TRY(text_read(cx, (const char *) data, size, &tensor));
	MUST(text_describe(cx, &tensor, &summary));
	return round_trip(cx, &tensor);
}

static bool
add_literal(Context *cx, const Tensor *tensor)
{
	char *text = NULL;
	size_t length = 0;

	TRY(text_write(cx, tensor, TEXT_LITERAL, &text, &length));
	add_seed(text, length);
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	static const char *const pasted[] = {
		"\xef\xbb\xbf [[1, 2.5e-3],\r\n [-0.0, \"NaN\"]]",
		"{{\"1\",\"2\"},{\"3\",\"4\"}}",
		"{t,f}",
		"[(1, 2), (3, 4),]",
		"[True, False]",
		"[np.float32(0.5), np.float32(-1e-45)]",
		"[[1. 2.]\n [3. 4.]]",
		"array([1., nan, -inf], dtype=float32)",
		"array([], shape=(0, 3), dtype=int8)",
		"tensor([1., 2.], device='cuda:0', grad_fn=<AddBackward0>)",
		"tensor([1, 2], dtype=torch.int16)",
		"[18446744073709551615, 9223372036854775808]",
		"int8(2,2):[1,2,3,4]",
		"uint16(2):base64:AQACAA==",
	};

	add_text_seeds(pasted, COUNT_OF(pasted));
	return for_sample_tensors(cx, add_literal);
}
