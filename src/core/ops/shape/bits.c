/* Packing the last axis into bits, and back. As in NumPy, a tensor of rank 0 counts as a vector. */
#include "core/formats/bits.h"
#include "core/graph/operator.h"

/* Short lines ask about interrupts only once in this many bits. */
#define BITS_BETWEEN_CHECKS ((size_t) 1 << 16)

static size_t
last_length(const Shape *shape)
{
	return shape->rank == 0 ? 1 : (size_t) shape->lengths[shape->rank - 1];
}

static bool
set_last_length(Context *cx, Shape *shape, i64 length)
{
	shape->rank = GREATER(shape->rank - 1, 0);
	return shape_append(cx, shape, length);
}

static bool
continue_at_line(Context *cx, size_t line, size_t bits)
{
	return line * bits % BITS_BETWEEN_CHECKS >= bits || context_continue(cx);
}

static bool
infer_packbits(Context *cx, const Call *call, Operand *result)
{
	Shape *shape = &result->tensor.shape;

	result->tensor.dtype = DT_u8;
	return set_last_length(cx, shape, (i64) packed_bytes(last_length(shape)));
}

static bool
run_packbits(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *source = &call->args[0]->tensor;
	size_t bits = last_length(&source->shape);
	size_t lines = bits == 0 ? 0 : result->count / packed_bytes(bits);

	TRY(tensor_allocate(cx, result));
	if (bits % 8 == 0)
		return bits_pack(cx, result->data, source->data, source->dtype, lines * bits);
	for (size_t line = 0; line < lines; line++)
		TRY(continue_at_line(cx, line, bits) &&
			bits_pack(cx, tensor_at(result, line * packed_bytes(bits)),
					  tensor_at(source, line * bits), source->dtype, bits));
	return true;
}

OPERATOR(packbits) = {
	.name = "packbits",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR)),
	.infer = infer_packbits,
	.run = run_packbits,
	.batch = run_packbits,
};

static bool
infer_unpackbits(Context *cx, const Call *call, Operand *result)
{
	Shape *shape = &result->tensor.shape;
	i64 bits = 8 * (i64) last_length(shape);
	i64 count = option_or(call->args[1], bits);

	if (result->tensor.dtype != DT_u8)
	{
		error_set(cx, STATUS_PARAMETER, "unpackbits needs uint8, not %s",
				  dtype_name(result->tensor.dtype));
		return FAIL_HINT(cx, "Convert it with astype(t, 'uint8').");
	}
	if (count < -bits)
		return FAIL(cx, STATUS_PARAMETER, "cannot leave out more than the %lld bits that there are",
					(long long) bits);
	result->tensor.dtype = DT_b8;
	return set_last_length(cx, shape, count < 0 ? bits + count : count);
}

static bool
run_unpackbits(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *source = &call->args[0]->tensor;
	size_t bytes = last_length(&source->shape);
	size_t count = last_length(&result->shape);
	size_t lines = count == 0 ? 0 : result->count / count;

	ASSERT(source->dtype == DT_u8 && result->dtype == DT_b8);
	TRY(count > 8 * bytes
			? tensor_filled(cx, DT_b8, &result->shape, &(Element){.as_u64 = 0}, result)
			: tensor_allocate(cx, result));
	for (size_t line = 0; line < lines; line++)
		TRY(continue_at_line(cx, line, count) &&
			bits_unpack(cx, tensor_at(result, line * count), tensor_at(source, line * bytes),
						LESSER(count, 8 * bytes)));
	return true;
}

/* A negative count leaves bits out at the end, and one past the end adds zeros. */
OPERATOR(unpackbits) = {
	.name = "unpackbits",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), NULLABLE(count, INTEGER)),
	.infer = infer_unpackbits,
	.run = run_unpackbits,
	.batch = run_unpackbits,
};
