/* Rows of one shape, stacked on a new first axis as they arrive. */
#include "core/aggregate/row_stack.h"

#include "core/base/convert.h"

static Shape
shape_of_row(const Tensor *rows)
{
	Shape shape = {.rank = rows->shape.rank - 1};

	ASSERT(rows->shape.rank >= 1);
	memcpy(shape.lengths, rows->shape.lengths + 1, sizeof(i32) * (size_t) shape.rank);
	return shape;
}

/* Makes room for `count` elements of `dtype`, and converts those that are there. */
static bool
reserve(Context *cx, RowStack *stack, DType dtype, size_t count)
{
	Tensor *rows = &stack->rows;
	size_t needed = count * dtype_size(dtype);

	if (rows->data != NULL && rows->dtype == dtype && needed <= stack->capacity)
		return true;

	size_t capacity = LESSER(2 * needed, MAX_DATA_BYTES);
	void *data = context_allocate_in(cx, stack->pool, capacity);

	TRY(data != NULL);
	if (!convert_elements(cx, data, dtype, rows->data, rows->dtype, rows->count, CAST_ROUND))
	{
		cx->host->release(data);
		return false;
	}
	if (rows->data != NULL)
		cx->host->release(rows->data);
	rows->data = data;
	rows->dtype = dtype;
	stack->capacity = capacity;
	return true;
}

/* `source` holds `added` rows of shape `row`. */
static bool
append(Context *cx, RowStack *stack, const Tensor *source, const Shape *row, i32 added,
	   DTypeSet dtypes)
{
	Tensor *rows = &stack->rows;
	Shape shape = {0};

	if (stack->dtypes != 0)
	{
		Shape expected = shape_of_row(rows);

		TRY(check_row_shape(cx, &expected, row));
	}
	dtypes |= stack->dtypes;

	DType dtype = dtypes == stack->dtypes ? rows->dtype : dtype_set_promote(dtypes);

	TRY(shape_append(cx, &shape, (i64) rows->shape.lengths[0] + added));
	for (int axis = 0; axis < row->rank; axis++)
		TRY(shape_append(cx, &shape, row->lengths[axis]));
	TRY(shape_check(cx, &shape, dtype));
	TRY(reserve(cx, stack, dtype, rows->count + source->count));
	TRY(convert_elements(cx, tensor_at(rows, rows->count), dtype, source->data, source->dtype,
						 source->count, CAST_ROUND));
	ASSERT(rows->count + source->count == shape_count(&shape));
	rows->shape = shape;
	rows->count += source->count;
	stack->dtypes = dtypes;
	return true;
}

bool
row_stack_add(Context *cx, RowStack *stack, const Tensor *row)
{
	return append(cx, stack, row, &row->shape, 1, dtype_set_of(row->dtype));
}

bool
row_stack_extend(Context *cx, RowStack *stack, const Tensor *rows, DTypeSet dtypes)
{
	Shape row = shape_of_row(rows);

	return append(cx, stack, rows, &row, rows->shape.lengths[0], dtypes);
}
