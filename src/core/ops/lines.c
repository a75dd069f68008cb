/* Moving axes to the end of a tensor, and back. */
#include "core/ops/lines.h"

#include "core/base/walk.h"

static bool
permute(Context *cx, const Tensor *source, const Shape *order, Tensor *result)
{
	Walk plain = walk_of_shape(&source->shape);
	Walk walk = walk_permuted(&plain, order);

	return tensor_gather(cx, source->dtype, &walk, source->data, result);
}

static bool
swap_with_last(Context *cx, int axis, Tensor *tensor)
{
	int last = tensor->shape.rank - 1;

	if (axis == last)
		return true;

	Tensor source = *tensor;
	Shape order = {.rank = last + 1};

	for (int i = 0; i <= last; i++)
		order.lengths[i] = i == axis ? last : i == last ? axis : i;
	return permute(cx, &source, &order, tensor);
}

bool
lines_open(Context *cx, const Tensor *source, i32 axis, Lines *lines)
{
	const Shape *shape = &lines->tensor.shape;

	lines->tensor = *source;
	TRY(shape_axis(cx, shape->rank, axis, &lines->axis));
	TRY(swap_with_last(cx, lines->axis, &lines->tensor));
	lines->length = (size_t) shape->lengths[shape->rank - 1];
	lines->count = lines->length > 0 ? shape_span(shape, 0, shape->rank - 1) : 0;
	return true;
}

bool
lines_new(Context *cx, const Lines *lines, DType dtype, size_t length, Tensor *result)
{
	Shape shape = lines->tensor.shape;

	shape.lengths[shape.rank - 1] = (i32) length;
	return tensor_new(cx, dtype, &shape, result);
}

bool
lines_close(Context *cx, const Lines *lines, Tensor *result)
{
	return swap_with_last(cx, lines->axis, result);
}

bool
tensor_axes_to_end(Context *cx, const Tensor *source, AxisSet *axes, Tensor *result)
{
	Shape order = {0};
	AxisSet moved = EVERY_AXIS;
	bool in_order = true;

	for (AxisSet wanted = 0; wanted <= 1; wanted++)
		for (int axis = 0; axis < source->shape.rank; axis++)
			if ((*axes >> axis & 1) == wanted)
			{
				in_order &= axis == order.rank;
				order.lengths[order.rank++] = axis;
				moved <<= 1 - wanted;
			}
	*axes = moved;
	*result = *source;
	return in_order || permute(cx, source, &order, result);
}
