/* encode_one_hot, encode_multi_hot and encode_hashed, which turn labels and tokens into vectors. */
#include "core/graph/operator.h"
#include "core/ops/features/codes.h"

/* The second argument is the width, or the number of categories. */
static bool
infer_encoding(Context *cx, const Call *call, Operand *result)
{
	i32 width = option_i32(call->args[1], 0);

	if (width < 1 && call->op->variant != 0)
		return FAIL(cx, STATUS_PARAMETER, "the width of %s() must be positive, not %d",
					call->op->name, width);
	result->tensor.dtype = DT_f32;
	result->tensor.shape = (Shape){1, {width}};
	return true;
}

/* A hash is read as a signed integer. Its magnitude picks the element, and its sign is added. */
static inline void
add_hash(f32 *out, u32 width, u32 hash)
{
	bool is_negative = hash > INT32_MAX;

	out[(is_negative ? 0 - hash : hash) % width] += is_negative ? -1 : 1;
}

static bool
run_encoding(Context *cx, const Call *call, Tensor *result)
{
	const Codes *codes = call->args[0]->tensor.data;
	u32 width = (u32) option_i32(call->args[1], 1);

	TRY(tensor_allocate(cx, result) && context_clear(cx, result->data, tensor_bytes(result)));
	for (size_t row = 0; row < GREATER(call->rows, 1); row++)
	{
		f32 *out = tensor_at(result, row * width);

		for (size_t i = 0; i < codes[row].count; i++)
		{
			TRY(context_continue_at(cx, i));
			ASSERT(call->op->variant != 0 || codes[row].values[i] < width);
			if (call->op->variant != 0)
				add_hash(out, width, codes[row].values[i]);
			else
				out[codes[row].values[i]] = 1;
		}
	}
	return true;
}

#define ENCODER(label, is_hashed, ...) \
	OPERATOR(label) = {                \
		.name = #label,                \
		.kind = OPERATOR_OTHER,        \
		PARAMETERS(__VA_ARGS__),       \
		.variant = (is_hashed),        \
		.infer = infer_encoding,       \
		.run = run_encoding,           \
		.batch = run_encoding,         \
	}

ENCODER(encode_one_hot, false, PARAMETER(value, LABEL), PARAMETER(categories, CATEGORIES));
ENCODER(encode_multi_hot, false, PARAMETER(items, LABELS), PARAMETER(categories, CATEGORIES));
ENCODER(encode_hashed, true, PARAMETER(tokens, TOKENS), PARAMETER(width, INTEGER));
