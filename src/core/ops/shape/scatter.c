/* Writing and counting at a tensor of positions, and finding the positions that are not zero. */
#include "core/base/convert.h"
#include "core/graph/operator.h"
#include "core/ops/shape/take.h"

#define BLOCK 512

/* Combines `count` updates with as many elements of the same dtype, in place. */
typedef bool (*UpdateFunction)(Context *cx, DType dtype, void *elements, const void *updates,
							   size_t count);

static bool
replace_elements(Context *cx, DType dtype, void *elements, const void *updates, size_t count)
{
	element_copy(elements, updates, count * dtype_size(dtype));
	return true;
}

/* As in NumPy, booleans add up to whether any is true. */
static bool
add_elements(Context *cx, DType dtype, void *elements, const void *updates, size_t count)
{
	Kernel add = kernel_for_operation(cx->host->kernels, dtype == DT_b8 ? OP_maximum : OP_add,
									  dtype_computed_in(dtype));

	ASSERT(!dtype_is_half(dtype));
	return add(elements, (const void *[MAX_ARITY]){elements, updates}, count) == 0 ||
		   fail_overflow(cx, "sum", dtype);
}

/* The state of a call. */
typedef struct ScatterPlan
{
	int axis;
	/* Visits the updates in the order of the elements that take() would give. */
	Walk updates;
	size_t update_count;
} ScatterPlan;

static bool
infer_scatter(Context *cx, const Call *call, Operand *result)
{
	ScatterPlan *plan = call->state;
	Selection updates;
	Shape picked;

	TRY(call_axis(cx, call, 3, 0, &plan->axis));
	TRY(replace_axis(cx, &result->tensor.shape, plan->axis, &call->args[1]->tensor.shape, &picked));
	TRY(shape_check(cx, &picked, result->tensor.dtype));
	TRY(select_broadcast(cx, &call->args[2]->tensor.shape, &picked, &updates));
	plan->updates = walk_merged(&updates.walk);
	plan->update_count = shape_count(&picked);
	return true;
}

/* `target` has the result's shape but along the axis, and may have a wider dtype. */
static bool
apply_updates(Context *cx, const Call *call, const i32 *positions, const Tensor *updates,
			  const Tensor *target)
{
	const ScatterPlan *plan = call->state;
	UpdateFunction update = call->op->variant != 0 ? add_elements : replace_elements;
	size_t size = dtype_size(target->dtype);
	size_t row = shape_span(&target->shape, plan->axis + 1, target->shape.rank);
	/* The next update is for this column of the row at positions[index], in this plane. */
	size_t plane = 0;
	size_t index = 0;
	size_t column = 0;
	Element narrow[BLOCK];
	Element block[BLOCK];

	for (size_t done = 0; done < plan->update_count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, plan->update_count - done);

		TRY(context_continue(cx));
		walk_read(cx->host->kernels, &plan->updates, updates->data, dtype_size(updates->dtype),
				  done, count, updates->dtype == target->dtype ? block : narrow);
		if (updates->dtype != target->dtype)
			kernels_cast(cx->host->kernels, block, target->dtype, narrow, updates->dtype, count);
		for (size_t used = 0, run = 0; used < count; used += run)
		{
			run = LESSER(count - used, row - column);
			TRY(update(cx, target->dtype,
					   tensor_at(target, (plane + (size_t) positions[index]) * row + column),
					   (char *) block + used * size, run));
			column += run;
			if (column < row)
				continue;
			column = 0;
			if (++index < call->args[1]->tensor.count)
				continue;
			index = 0;
			plane += (size_t) target->shape.lengths[plan->axis];
		}
	}
	return true;
}

/* The entries that get updates, in 64 bits. Each has a slot along the axis of `sums`. */
typedef struct WideEntries
{
	Tensor sums;
	/* Of each slot. */
	i32 *positions;
} WideEntries;

/* Replaces each of the positions by its slot. */
static bool
assign_slots(Context *cx, const Tensor *result, int axis, i32 *positions, size_t count,
			 WideEntries *wide)
{
	size_t length = (size_t) result->shape.lengths[axis];
	/* For each position, its slot + 1, or 0. */
	i32 *marks = NULL;
	i32 slots = 0;

	TRY(ALLOCATE(cx, wide->positions, LESSER(length, count)) && ALLOCATE(cx, marks, length));
	TRY(context_clear(cx, marks, length * sizeof(i32)));
	for (size_t i = 0; i < count; i++)
	{
		TRY(context_continue_at(cx, i));
		if (marks[positions[i]] == 0)
		{
			wide->positions[slots] = positions[i];
			marks[positions[i]] = ++slots;
		}
		positions[i] = marks[positions[i]] - 1;
	}
	context_drop(cx, marks);
	wide->sums =
		(Tensor){.dtype = dtype_is_float(result->dtype) ? DT_f64 : DT_i64, .shape = result->shape};
	wide->sums.shape.lengths[axis] = slots;
	wide->sums.count = shape_count(&wide->sums.shape);
	wide->sums.data = context_allocate(cx, tensor_bytes(&wide->sums));
	return wide->sums.data != NULL;
}

/* Reads the entries from the result, or with `stores` rounds them back into it. */
static bool
move_entries(Context *cx, const WideEntries *wide, int axis, const Tensor *result, bool stores)
{
	const Tensor *sums = &wide->sums;
	size_t row = shape_span(&result->shape, axis + 1, result->shape.rank);
	size_t plane = 0;
	size_t slot = 0;

	for (size_t start = 0; start < sums->count; start += row)
	{
		for (size_t column = 0; column < row; column += BLOCK)
		{
			size_t count = LESSER(BLOCK, row - column);
			void *entry =
				tensor_at(result, (plane + (size_t) wide->positions[slot]) * row + column);
			void *sum = tensor_at(sums, start + column);

			TRY(context_continue(cx));
			if (!stores)
				kernels_cast(cx->host->kernels, sum, sums->dtype, entry, result->dtype, count);
			else if (kernels_cast(cx->host->kernels, entry, result->dtype, sum, sums->dtype,
								  count) != 0 &&
					 sums->dtype == DT_i64)
				return fail_overflow(cx, "sum", result->dtype);
		}
		if (++slot < (size_t) sums->shape.lengths[axis])
			continue;
		slot = 0;
		plane += (size_t) result->shape.lengths[axis];
	}
	return true;
}

/* A narrow dtype is summed in 64 bits, and each total is rounded or checked once. */
static bool
add_widely(Context *cx, const Call *call, i32 *positions, const Tensor *updates,
		   const Tensor *result)
{
	int axis = ((const ScatterPlan *) call->state)->axis;
	WideEntries wide;

	TRY(assign_slots(cx, result, axis, positions, call->args[1]->tensor.count, &wide));
	return move_entries(cx, &wide, axis, result, false) &&
		   apply_updates(cx, call, positions, updates, &wide.sums) &&
		   move_entries(cx, &wide, axis, result, true);
}

static bool
run_scatter(Context *cx, const Call *call, Tensor *result)
{
	const ScatterPlan *plan = call->state;
	const Operand *given = call->args[2];
	i32 length = result->shape.lengths[plan->axis];
	i32 *positions = NULL;
	Element number;
	Tensor updates = {.dtype = result->dtype, .data = &number};

	TRY(tensor_from_data(cx, result->dtype, &result->shape, call->args[0]->tensor.data, result));
	TRY(resolve_indices(cx, &call->args[1]->tensor, plan->axis, -length, length, &positions));
	TRY(given->kind == OPERAND_NUMBER
			? number_convert(cx, &given->number, result->dtype, CAST_ASSIGN, &number)
			: tensor_convert(cx, &given->tensor, result->dtype, CAST_ASSIGN, &updates));
	if (plan->update_count == 0)
		return true;
	if (call->op->variant != 0 && result->dtype != DT_b8 && dtype_size(result->dtype) < sizeof(f64))
		return add_widely(cx, call, positions, &updates, result);
	return apply_updates(cx, call, positions, &updates, result);
}

#define SCATTER(label, adds)                                                                       \
	OPERATOR(label) = {                                                                            \
		.name = #label,                                                                            \
		.kind = OPERATOR_OTHER,                                                                    \
		PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(indices, INDICES), PARAMETER(updates, INDICES), \
				   OPTIONAL(axis, INTEGER)),                                                       \
		.variant = (adds),                                                                         \
		.state_size = sizeof(ScatterPlan),                                                         \
		.infer = infer_scatter,                                                                    \
		.run = run_scatter,                                                                        \
	}

SCATTER(scatter, false);
SCATTER(scatter_add, true);

static bool
run_bincount(Context *cx, const Call *call, Tensor *result)
{
	Tensor indices = call->args[0]->tensor;
	bool has_length = call->args[1]->kind != OPERAND_ABSENT;
	i32 length = option_i32(call->args[1], 0);
	i32 *positions = NULL;

	if (indices.shape.rank != 1)
		return FAIL(cx, STATUS_DATA, "bincount() needs a tensor of rank 1, not of shape %s",
					shape_text(&indices.shape).text);
	if (length < 0)
		return FAIL(cx, STATUS_PARAMETER, "the length of bincount() cannot be %d", length);
	if (indices.dtype == DT_b8)
		indices.dtype = DT_u8;
	TRY(require_integers(cx, &indices, "the values of bincount()"));

	Shape shape = {0};
	i64 needed = length;

	for (size_t i = 0; !has_length && i < indices.count; i++)
	{
		long double index = element_value(indices.dtype, indices.data, i);

		TRY(context_continue_at(cx, i));
		needed = GREATER(needed, (i64) LESSER(index, 0x1p62L) + 1);
	}
	TRY(shape_append(cx, &shape, needed));
	TRY(tensor_filled(cx, DT_i64, &shape, &(Element){.as_i64 = 0}, result));
	TRY(resolve_indices(cx, &indices, 0, 0, shape.lengths[0], &positions));
	for (size_t i = 0; i < indices.count; i++)
	{
		TRY(context_continue_at(cx, i));
		((i64 *) result->data)[positions[i]]++;
	}
	return true;
}

OPERATOR(bincount) = {
	.name = "bincount",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), NULLABLE(length, INTEGER)),
	.cost = 5,
	.run = run_bincount,
};

static bool
run_argwhere(Context *cx, const Call *call, Tensor *result)
{
	const Shape *shape = &call->args[0]->tensor.shape;
	i64 position[MAX_RANK] = {0};
	i32 found = 0;
	Tensor flags;

	TRY(tensor_convert(cx, &call->args[0]->tensor, DT_b8, CAST_ROUND, &flags));
	for (size_t i = 0; i < flags.count; i++)
	{
		TRY(context_continue_at(cx, i));
		found += ((const b8 *) flags.data)[i] != 0;
	}
	TRY(tensor_new(cx, DT_i64, &(Shape){2, {found, shape->rank}}, result));

	i64 *out = result->data;

	for (size_t i = 0; i < flags.count; i++)
	{
		TRY(context_continue_at(cx, i));
		for (int axis = 0; ((const b8 *) flags.data)[i] != 0 && axis < shape->rank; axis++)
			*out++ = position[axis];
		for (int axis = shape->rank - 1; axis >= 0 && ++position[axis] == shape->lengths[axis];)
			position[axis--] = 0;
	}
	return true;
}

OPERATOR(argwhere) = {
	.name = "argwhere",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR)),
	.cost = 5,
	.run = run_argwhere,
};
