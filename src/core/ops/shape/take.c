/* Indexing by a tensor of positions or by a mask. */
#include "core/ops/shape/take.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/graph/operator.h"

#define BLOCK 512
/* A row longer than this is copied in pieces that can be interrupted. */
#define SHORT_ROW_BYTES 4096

bool
require_integers(Context *cx, const Tensor *tensor, const char *what)
{
	if (tensor->count == 0 || (tensor->dtype != DT_b8 && !dtype_is_float(tensor->dtype)))
		return true;
	error_set(cx, STATUS_PARAMETER, "%s must be integers, not %s", what, dtype_name(tensor->dtype));
	return FAIL_HINT(cx, tensor->dtype == DT_b8 ? "To select by a mask, use compress()."
												: "Convert them with astype().");
}

bool
resolve_indices(Context *cx, const Tensor *indices, int axis, i32 lowest, i32 length,
				i32 **positions)
{
	TRY(require_integers(cx, indices, "indices"));
	TRY(ALLOCATE(cx, *positions, indices->count));
	for (size_t done = 0; done < indices->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, indices->count - done);
		i32 *block = *positions + done;

		/* An index too large for 32 bits saturates, and so is still out of range. */
		TRY(context_continue(cx) && convert_elements(cx, block, DT_i32, tensor_at(indices, done),
													 indices->dtype, count, CAST_ROUND));
		for (size_t i = 0; i < count; i++)
		{
			if (block[i] < lowest || block[i] >= length)
				return fail_index(
					cx, element_text(cx->host, indices->dtype, tensor_at(indices, done + i)).text,
					axis, length);
			ASSERT(block[i] >= -length);
			block[i] += block[i] < 0 ? length : 0;
		}
	}
	return true;
}

bool
replace_axis(Context *cx, const Shape *source, int axis, const Shape *inserted, Shape *result)
{
	ASSERT(axis >= 0 && axis < source->rank);
	*result = *source;
	result->rank = axis;
	for (int i = 0; i < inserted->rank; i++)
		TRY(shape_append(cx, result, inserted->lengths[i]));
	for (int i = axis + 1; i < source->rank; i++)
		TRY(shape_append(cx, result, source->lengths[i]));
	return true;
}

static bool
copy_positions(Context *cx, const Tensor *source, int axis, const i32 *positions, size_t count,
			   const Tensor *result)
{
	size_t row =
		shape_span(&source->shape, axis + 1, source->shape.rank) * dtype_size(source->dtype);
	size_t plane = row * (size_t) source->shape.lengths[axis];
	const char *in = source->data;
	char *out = result->data;
	const char *end = out + tensor_bytes(result);

	for (size_t copied = 0; out < end; in += plane)
		for (size_t i = 0; i < count; i++, out += row)
		{
			const char *from = in + (size_t) positions[i] * row;

			if (row > SHORT_ROW_BYTES)
				TRY(context_continue(cx) && context_copy(cx, out, from, row));
			else
				element_copy(out, from, row);
			TRY(context_continue_at(cx, copied++));
		}
	return true;
}

static bool
infer_take(Context *cx, const Call *call, Operand *result)
{
	int axis = 0;

	return call_axis(cx, call, 2, 0, &axis) &&
		   replace_axis(cx, &call->args[0]->tensor.shape, axis, &call->args[1]->tensor.shape,
						&result->tensor.shape);
}

static bool
run_take(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *source = &call->args[0]->tensor;
	Tensor indices = call_tensor(call, 1);
	i32 *positions = NULL;
	int axis = 0;

	TRY(shape_axis(cx, source->shape.rank, option_or(call->args[2], 0), &axis));

	i32 length = source->shape.lengths[axis];

	return tensor_allocate(cx, result) &&
		   resolve_indices(cx, &indices, axis, -length, length, &positions) &&
		   copy_positions(cx, source, axis, positions, indices.count, result);
}

/* Either every row has the same indices, or every row looks up entries of the same table. */
static bool
can_batch_take(const Call *call)
{
	return !call->args[1]->is_batched ||
		   (!call->args[0]->is_batched && option_or(call->args[2], 0) == 0);
}

OPERATOR(take) = {
	.name = "take",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(indices, INDICES), OPTIONAL(axis, INTEGER)),
	.infer = infer_take,
	.run = run_take,
	.batch = run_take,
	.can_batch = can_batch_take,
};

static bool
run_compress(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *source = &call->args[0]->tensor;
	const Tensor *mask = &call->args[1]->tensor;
	Tensor flags;
	Shape shape;
	i32 *positions = NULL;
	size_t count = 0;
	int axis = 0;

	TRY(call_axis(cx, call, 2, 0, &axis));
	if (mask->shape.rank != 1 || mask->shape.lengths[0] != source->shape.lengths[axis])
		return FAIL(cx, STATUS_DATA, "a mask of shape %s does not fit axis %d of shape %s",
					shape_text(&mask->shape).text, axis, shape_text(&source->shape).text);
	TRY(tensor_convert(cx, mask, DT_b8, CAST_ROUND, &flags));
	TRY(ALLOCATE(cx, positions, flags.count));
	for (size_t i = 0; i < flags.count; i++)
	{
		TRY(context_continue_at(cx, i));
		positions[count] = (i32) i;
		count += ((const b8 *) flags.data)[i] != 0;
	}
	return replace_axis(cx, &source->shape, axis, &(Shape){1, {(i32) count}}, &shape) &&
		   tensor_new(cx, source->dtype, &shape, result) &&
		   copy_positions(cx, source, axis, positions, count, result);
}

OPERATOR(compress) = {
	.name = "compress",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(mask, INDICES), OPTIONAL(axis, INTEGER)),
	.run = run_compress,
};

/* The axes other than `axis` broadcast against each other. */
static bool
infer_take_along_axis(Context *cx, const Call *call, Operand *result)
{
	const Shape *source = &call->args[0]->tensor.shape;
	const Shape *indices = &call->args[1]->tensor.shape;
	Shape others = *source;
	int axis = 0;

	TRY(call_axis(cx, call, 2, 0, &axis));
	others.lengths[axis] = 1;
	return (source->rank == indices->rank &&
			shape_broadcast(cx, &others, indices, &result->tensor.shape)) ||
		   FAIL(cx, STATUS_DATA, "indices of shape %s do not fit shape %s along axis %d",
				shape_text(indices).text, shape_text(source).text, axis);
}

static bool
run_take_along_axis(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *source = &call->args[0]->tensor;
	const Tensor *indices = &call->args[1]->tensor;
	Shape shape = result->shape;
	i32 *positions = NULL;
	int axis = 0;

	TRY(call_axis(cx, call, 2, 0, &axis) && tensor_allocate(cx, result));
	TRY(resolve_indices(cx, indices, axis, -source->shape.lengths[axis],
						source->shape.lengths[axis], &positions));

	Walk values = walk_broadcast(&source->shape, &shape);
	Walk places = walk_broadcast(&indices->shape, &shape);
	ptrdiff_t stride = values.strides[axis];
	int inner = shape.rank - 1;
	size_t size = dtype_size(source->dtype);

	values.strides[axis] = 0;
	for (size_t done = 0; done < result->count;)
	{
		ptrdiff_t line = walk_offset(&values, done);
		const i32 *place = positions + walk_offset(&places, done);

		for (ptrdiff_t i = 0; i < shape.lengths[inner]; i++, done++)
		{
			ptrdiff_t at =
				line + i * values.strides[inner] + place[i * places.strides[inner]] * stride;

			TRY(context_continue_at(cx, done));
			element_copy(tensor_at(result, done), tensor_at(source, (size_t) at), size);
		}
	}
	return true;
}

OPERATOR(take_along_axis) = {
	.name = "take_along_axis",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(indices, INDICES), PARAMETER(axis, INTEGER)),
	.infer = infer_take_along_axis,
	.run = run_take_along_axis,
};

static bool
infer_one_hot(Context *cx, const Call *call, Operand *result)
{
	result->tensor.dtype = (DType) option_or(call->args[2], DT_f32);
	return shape_append(cx, &result->tensor.shape, option_i32(call->args[1], 0));
}

static bool
run_one_hot(Context *cx, const Call *call, Tensor *result)
{
	const b8 yes = 1;
	Tensor indices = call_tensor(call, 0);
	i32 depth = option_i32(call->args[1], 0);
	Element one;
	i32 *positions = NULL;

	TRY(tensor_filled(cx, result->dtype, &result->shape, &(Element){.as_u64 = 0}, result));
	TRY(resolve_indices(cx, &indices, indices.shape.rank, 0, depth, &positions));
	kernels_cast(cx->host->kernels, &one, result->dtype, &yes, DT_b8, 1);
	for (size_t i = 0; i < indices.count; i++)
	{
		TRY(context_continue_at(cx, i));
		element_copy(tensor_at(result, i * (size_t) depth + (size_t) positions[i]), &one,
					 dtype_size(result->dtype));
	}
	return true;
}

OPERATOR(one_hot) = {
	.name = "one_hot",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(indices, INDICES), PARAMETER(depth, INTEGER), OPTIONAL(dtype, DTYPE)),
	.infer = infer_one_hot,
	.run = run_one_hot,
	.batch = run_one_hot,
};
