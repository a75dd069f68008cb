/* Taking a tensor apart into SQL values and rows. */
#include "pg/arguments.h"
#include "pg/storage/fetch.h"
#include "pg/storage/partial.h"
#include "pg/rows.h"

#include "utils/array.h"

static Datum
element_as_float8(Context *cx, const Tensor *tensor, size_t index)
{
	f64 value = 0;

	CHECK(element_to_f64(cx, tensor->dtype, tensor_at(tensor, index),
						 "Use a subscript and cast it, as in t[0]::numeric.", &value));
	return Float8GetDatum(value);
}

/* item(t, VARIADIC index) */
ENTRY_POINT(tensor_item)
{
	BEGIN_CALL(cx);
	ArrayType *index = PG_GETARG_ARRAYTYPE_P(1);

	if (array_contains_nulls(index))
		PG_RETURN_NULL();

	PartialTensor source = partial_open(cx, PG_GETARG_DATUM(0));
	Selection selection;

	CHECK(select_item(cx, &source.tensor.shape, (const i64 *) ARR_DATA_PTR(index),
					  ArrayGetNItems(ARR_NDIM(index), ARR_DIMS(index)), &selection));
	if (source.tensor.data != NULL)
		return end_call(cx, element_as_float8(cx, &source.tensor, (size_t) selection.offset));

	Tensor item = partial_read(cx, &source, &selection);

	return end_call(cx, element_as_float8(cx, &item, 0));
}

typedef struct UnstackState
{
	Tensor source;
	int axis;
	i32 next_index;
} UnstackState;

static void *
unstack_start(Context *cx, FunctionCallInfo fcinfo)
{
	UnstackState *state = palloc0(sizeof(UnstackState));

	state->source = tensor_arg(cx, fcinfo, 0);
	state->axis = axis_arg(cx, fcinfo, 1, state->source.shape.rank);
	return state;
}

static bool
unstack_next(Context *cx, void *argument, Datum *columns)
{
	UnstackState *state = argument;

	if (state->next_index == state->source.shape.lengths[state->axis])
		return false;

	Selection selection = select_all(&state->source.shape);
	Tensor part;

	select_position(&selection, state->axis, state->next_index);
	CHECK(selection_read(cx, &state->source, &selection, &part));
	columns[0] = Int32GetDatum(state->next_index++);
	columns[1] = tensor_datum(cx, &part);
	return true;
}

/* unstack(t, axis) */
ENTRY_POINT(tensor_unstack)
{
	return return_rows(fcinfo, (RowSource){unstack_start, unstack_next});
}

typedef struct ElementsState
{
	Tensor source;
	size_t next_element;
	/* The last row's index column. Each row is a copy, so this array is updated in place. */
	Datum index;
} ElementsState;

static void *
elements_start(Context *cx, FunctionCallInfo fcinfo)
{
	ElementsState *state = palloc0(sizeof(ElementsState));

	state->source = tensor_arg(cx, fcinfo, 0);
	state->index = shape_datum(&(Shape){.rank = state->source.shape.rank});
	return state;
}

static void
advance_index(Datum index, const Shape *shape)
{
	i32 *position = (i32 *) ARR_DATA_PTR((ArrayType *) DatumGetPointer(index));

	for (int axis = shape->rank - 1; axis >= 0 && ++position[axis] == shape->lengths[axis]; axis--)
		position[axis] = 0;
}

static bool
elements_next(Context *cx, void *argument, Datum *columns)
{
	ElementsState *state = argument;

	if (state->next_element == state->source.count)
		return false;
	if (state->next_element > 0)
		advance_index(state->index, &state->source.shape);
	columns[0] = state->index;
	columns[1] = element_as_float8(cx, &state->source, state->next_element++);
	return true;
}

ENTRY_POINT(tensor_elements)
{
	return return_rows(fcinfo, (RowSource){elements_start, elements_next});
}
