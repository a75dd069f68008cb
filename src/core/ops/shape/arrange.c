/* New tensors made from the whole of another: repeating, rolling, padding and diagonals. */
#include "core/ops/choice.h"
#include "core/ops/shape/take.h"

/* Gives `shape` and `times` the same rank, with 1 for the missing leading entries of either. */
static bool
align_repeats(Context *cx, const Tensor *repeats, Shape *shape, Shape *times)
{
	Shape own = *shape;

	TRY(require_integers(cx, repeats, "repeats"));
	if (repeats->shape.rank > 1)
		return FAIL(cx, STATUS_PARAMETER, "repeats must be a number or a list, not of shape %s",
					shape_text(&repeats->shape).text);
	TRY(shape_check_rank(cx, (i64) repeats->count));
	shape->rank = GREATER(own.rank, (int) repeats->count);
	times->rank = 0;
	for (int back = shape->rank; back > 0; back--)
	{
		i64 count = 1;

		if (back <= (int) repeats->count)
			kernels_cast(cx->host->kernels, &count, DT_i64,
						 tensor_at(repeats, repeats->count - (size_t) back), repeats->dtype, 1);
		if (count < 0)
			return FAIL(cx, STATUS_PARAMETER, "cannot repeat an axis %lld times",
						(long long) count);
		shape->lengths[times->rank] = back <= own.rank ? own.lengths[own.rank - back] : 1;
		TRY(shape_append(cx, times, count));
	}
	return true;
}

static bool
run_tile(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *source = &call->args[0]->tensor;
	Shape shape = source->shape;
	Shape times;
	Shape tiled = {0};

	TRY(align_repeats(cx, &call->args[1]->tensor, &shape, &times));
	for (int axis = 0; axis < shape.rank; axis++)
		TRY(shape_append(cx, &tiled, (i64) shape.lengths[axis] * times.lengths[axis]));
	TRY(tensor_new(cx, source->dtype, &tiled, result));
	if (result->count == 0)
		return true;

	/* The source goes into one corner, which then grows in place, one axis at a time. */
	size_t size = dtype_size(source->dtype);
	Walk from = walk_of_shape(&shape);
	Walk done = walk_of_shape(&tiled);

	memcpy(done.lengths, shape.lengths, sizeof(done.lengths));
	TRY(walk_copy(cx, size, &done, result->data, &from, source->data));
	for (int axis = shape.rank - 1; axis >= 0; axis--)
		while (done.lengths[axis] < tiled.lengths[axis])
		{
			i32 have = done.lengths[axis];

			done.lengths[axis] = LESSER(have, tiled.lengths[axis] - have);
			TRY(walk_copy(cx, size, &done,
						  tensor_at(result, (size_t) have * (size_t) done.strides[axis]), &done,
						  result->data));
			done.lengths[axis] += have;
		}
	return true;
}

OPERATOR(tile) = {
	.name = "tile",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(repeats, INDICES)),
	.run = run_tile,
};

static bool
move_range(Context *cx, const Tensor *source, int axis, i32 from, i32 to, i32 count, Tensor *result)
{
	Walk walk = walk_of_shape(&source->shape);
	size_t stride = (size_t) walk.strides[axis];

	walk.lengths[axis] = count;
	return walk_copy(cx, dtype_size(source->dtype), &walk, tensor_at(result, (size_t) to * stride),
					 &walk, tensor_at(source, (size_t) from * stride));
}

static bool
infer_roll(Context *cx, const Call *call, Operand *result)
{
	int axis = 0;

	return call_axis(cx, call, 2, 0, &axis);
}

static bool
run_roll(Context *cx, const Call *call, Tensor *result)
{
	Tensor source = call_tensor(call, 0);
	int axis = 0;

	TRY(call_axis(cx, call, 2, 0, &axis) && tensor_allocate(cx, result));
	if (result->count == 0)
		return true;

	i32 length = source.shape.lengths[axis];
	i32 wrapped = (i32) ((option_or(call->args[1], 0) % length + length) % length);

	return move_range(cx, &source, axis, 0, wrapped, length - wrapped, result) &&
		   move_range(cx, &source, axis, length - wrapped, 0, wrapped, result);
}

OPERATOR(roll) = {
	.name = "roll",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(shift, INTEGER), PARAMETER(axis, INTEGER)),
	.infer = infer_roll,
	.run = run_roll,
	.batch = run_roll,
};

static bool
infer_pad(Context *cx, const Call *call, Operand *result)
{
	i32 before = option_i32(call->args[2], 0);
	i32 after = option_i32(call->args[3], 0);
	Shape *shape = &result->tensor.shape;
	int rank = shape->rank;
	int axis = 0;

	TRY(call_axis(cx, call, 1, 0, &axis));
	if (before < 0 || after < 0)
		return FAIL(cx, STATUS_PARAMETER, "cannot pad by a negative width, %d",
					LESSER(before, after));
	shape->rank = axis;
	TRY(shape_append(cx, shape, (i64) before + shape->lengths[axis] + after));
	shape->rank = rank;
	return true;
}

static bool
assign_range(Context *cx, const Tensor *target, int axis, i32 start, i32 count, const Tensor *value)
{
	Selection range = select_all(&target->shape);

	select_range(&range, axis, start, count);
	return selection_assign(cx, target, &range, value);
}

static bool
run_pad(Context *cx, const Call *call, Tensor *result)
{
	Tensor source = call_tensor(call, 0);
	i32 before = option_i32(call->args[2], 0);
	Element element;
	Tensor filler = {.dtype = source.dtype, .count = 1, .data = &element};
	int axis = 0;

	TRY(call_axis(cx, call, 1, 0, &axis));

	i32 length = source.shape.lengths[axis];

	return number_convert(cx, &call->args[4]->number, source.dtype, CAST_ASSIGN, &element) &&
		   tensor_allocate(cx, result) && assign_range(cx, result, axis, 0, before, &filler) &&
		   assign_range(cx, result, axis, before, length, &source) &&
		   assign_range(cx, result, axis, before + length, option_i32(call->args[3], 0), &filler);
}

OPERATOR(pad) = {
	.name = "pad",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(axis, INTEGER), PARAMETER(before, INTEGER),
			   PARAMETER(after, INTEGER), PARAMETER(value, NUMBER)),
	.infer = infer_pad,
	.run = run_pad,
	.batch = run_pad,
};

enum
{
	MODE_EDGE,
	MODE_REFLECT,
	MODE_WRAP
};
static const char *const pad_modes[] = {"edge", "reflect", "wrap", NULL};

static bool
infer_pad_with(Context *cx, const Call *call, Operand *result)
{
	const Shape *source = &call->args[0]->tensor.shape;
	int axis = 0;

	TRY(call_choice(cx, call, 4, pad_modes, call->state));
	TRY(infer_pad(cx, call, result) && call_axis(cx, call, 1, 0, &axis));
	if (source->lengths[axis] == 0 && result->tensor.shape.lengths[axis] > 0)
		return FAIL(cx, STATUS_DATA, "cannot extend an empty axis of shape %s from its elements",
					shape_text(source).text);
	return true;
}

/* Continues the `period` entries that end at `edge`, in the direction of `sign`, to the end. */
static bool
repeat_outward(Context *cx, Tensor *tensor, int axis, i32 edge, int sign, i32 period)
{
	i32 left = sign > 0 ? tensor->shape.lengths[axis] - edge : edge;

	/* Each copy doubles the run that is known to repeat. */
	for (; left > 0; period *= 2)
	{
		i32 count = LESSER(period, left);
		i32 to = sign > 0 ? edge : edge - count;

		TRY(move_range(cx, tensor, axis, to - sign * period, to, count, tensor));
		edge += sign * count;
		left -= count;
	}
	return true;
}

/* Copies `count` entries, going backward from `from` and forward from `to`. */
static bool
mirror_range(Context *cx, Tensor *tensor, int axis, i32 from, i32 to, i32 count)
{
	Walk forward = walk_of_shape(&tensor->shape);
	size_t stride = (size_t) forward.strides[axis];

	if (count == 0)
		return true;
	forward.lengths[axis] = count;

	Walk backward = forward;

	backward.strides[axis] = -forward.strides[axis];
	return walk_copy(cx, dtype_size(tensor->dtype), &forward,
					 tensor_at(tensor, (size_t) to * stride), &backward,
					 tensor_at(tensor, (size_t) from * stride));
}

static bool
run_pad_with(Context *cx, const Call *call, Tensor *result)
{
	int mode = *(const int *) call->state;
	Tensor source = call_tensor(call, 0);
	int axis = 0;

	TRY(call_axis(cx, call, 1, 0, &axis) && tensor_allocate(cx, result));
	if (result->count == 0)
		return true;

	i32 length = source.shape.lengths[axis];
	i32 begin = option_i32(call->args[2], 0);
	i32 end = begin + length;
	i32 period = mode == MODE_WRAP ? length : 1;

	TRY(assign_range(cx, result, axis, begin, length, &source));
	/* The entries and one reflection of them make a whole period. */
	if (mode == MODE_REFLECT && length > 1)
	{
		i32 before = LESSER(begin, length - 1);
		i32 after = LESSER(option_i32(call->args[3], 0), length - 1);

		TRY(mirror_range(cx, result, axis, begin + before, begin - before, before));
		TRY(mirror_range(cx, result, axis, end - 2, end, after));
		begin -= before;
		end += after;
		period = 2 * (length - 1);
	}
	return repeat_outward(cx, result, axis, begin, -1, period) &&
		   repeat_outward(cx, result, axis, end, 1, period);
}

OPERATOR(pad_with) = {
	.name = "pad_with",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(axis, INTEGER), PARAMETER(before, INTEGER),
			   PARAMETER(after, INTEGER), PARAMETER(mode, TEXT)),
	.state_size = sizeof(int),
	.infer = infer_pad_with,
	.run = run_pad_with,
	.batch = run_pad_with,
};

static bool
infer_diag(Context *cx, const Call *call, Operand *result)
{
	Shape *shape = &result->tensor.shape;

	if (shape->rank != 1 && shape->rank != 2)
		return FAIL(cx, STATUS_DATA, "diag needs a vector or a matrix, not shape %s",
					shape_text(shape).text);
	*shape = shape->rank == 1 ? (Shape){2, {shape->lengths[0], shape->lengths[0]}}
							  : (Shape){1, {LESSER(shape->lengths[0], shape->lengths[1])}};
	return true;
}

static bool
run_diag(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *source = &call->args[0]->tensor;
	i32 columns = source->shape.lengths[source->shape.rank - 1];
	Selection diagonal = {{1, {result->shape.lengths[0]}, {columns + 1}}, 0};

	if (source->shape.rank == 2)
		return selection_read(cx, source, &diagonal, result);
	return tensor_filled(cx, result->dtype, &result->shape, &(Element){.as_u64 = 0}, result) &&
		   selection_assign(cx, result, &diagonal, source);
}

/* The diagonal of a matrix, or the matrix with a vector as its diagonal. */
OPERATOR(diag) = {
	.name = "diag",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR)),
	.infer = infer_diag,
	.run = run_diag,
};
