/* Indexing by a tensor of positions or by a mask. */
#include "core/shapes/take.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/shapes/selection.h"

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

/* Checks that each index lies in [lowest, length), and counts it from the start. */
static bool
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
			block[i] += block[i] < 0 ? length : 0;
		}
	}
	return true;
}

/* A tensor shaped as `source`, with the axes of `inserted` in place of `axis`. */
static bool
new_with_axes(Context *cx, const Tensor *source, int axis, const Shape *inserted, Tensor *result)
{
	Shape shape = source->shape;

	shape.rank = axis;
	for (int i = 0; i < inserted->rank; i++)
		TRY(shape_append(cx, &shape, inserted->lengths[i]));
	for (int i = axis + 1; i < source->shape.rank; i++)
		TRY(shape_append(cx, &shape, source->shape.lengths[i]));
	return tensor_new(cx, source->dtype, &shape, result);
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

bool
take_indices(Context *cx, const Tensor *source, const Tensor *indices, int axis, Tensor *result)
{
	i32 length = source->shape.lengths[axis];
	i32 *positions = NULL;

	return new_with_axes(cx, source, axis, &indices->shape, result) &&
		   resolve_indices(cx, indices, axis, -length, length, &positions) &&
		   copy_positions(cx, source, axis, positions, indices->count, result);
}

bool
take_masked(Context *cx, const Tensor *source, const Tensor *mask, int axis, Tensor *result)
{
	Tensor flags;
	i32 *positions = NULL;
	size_t count = 0;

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
	return new_with_axes(cx, source, axis, &(Shape){1, {(i32) count}}, result) &&
		   copy_positions(cx, source, axis, positions, count, result);
}

/* The axes other than `axis` broadcast against each other. */
static bool
shape_along_axis(Context *cx, const Shape *source, const Shape *indices, int axis, Shape *result)
{
	Shape others = *source;

	others.lengths[axis] = 1;
	return (source->rank == indices->rank && shape_broadcast(cx, &others, indices, result)) ||
		   FAIL(cx, STATUS_DATA, "indices of shape %s do not fit shape %s along axis %d",
				shape_text(indices).text, shape_text(source).text, axis);
}

bool
take_along_axis(Context *cx, const Tensor *source, const Tensor *indices, int axis, Tensor *result)
{
	i32 length = source->shape.lengths[axis];
	i32 *positions = NULL;
	Shape shape;

	TRY(shape_along_axis(cx, &source->shape, &indices->shape, axis, &shape));
	TRY(tensor_new(cx, source->dtype, &shape, result));
	TRY(resolve_indices(cx, indices, axis, -length, length, &positions));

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

bool
one_hot(Context *cx, const Tensor *indices, i32 depth, DType dtype, Tensor *result)
{
	const b8 yes = 1;
	Element one;
	Shape shape = indices->shape;
	i32 *positions = NULL;

	TRY(shape_append(cx, &shape, depth));
	TRY(tensor_filled(cx, dtype, &shape, &(Element){.as_u64 = 0}, result));
	TRY(resolve_indices(cx, indices, shape.rank - 1, 0, depth, &positions));
	kernels_cast(cx->host->kernels, &one, dtype, &yes, DT_b8, 1);
	for (size_t i = 0; i < indices->count; i++)
	{
		TRY(context_continue_at(cx, i));
		element_copy(tensor_at(result, i * (size_t) depth + (size_t) positions[i]), &one,
					 dtype_size(dtype));
	}
	return true;
}
