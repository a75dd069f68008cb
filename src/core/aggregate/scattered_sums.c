/* The state of tensor_scatter_agg: float64 totals, to one of which each row adds a value. */
#include "core/aggregate/scattered_sums.h"

#include "core/base/element_text.h"
#include "core/base/selection.h"

#define BLOCK ((size_t) 1 << 16)

static size_t
size_for(const Shape *shape)
{
	return sizeof(ScatteredSums) + shape_count(shape) * sizeof(f64);
}

size_t
scattered_size(const ScatteredSums *state)
{
	return size_for(&state->shape);
}

static bool
start(Context *cx, const Shape *shape, ScatteredSums **state)
{
	*state = state_allocate(cx, size_for(shape));
	TRY(*state != NULL);
	(*state)->version = SCATTERED_VERSION;
	(*state)->shape.rank = shape->rank;
	memcpy((*state)->shape.lengths, shape->lengths, sizeof(i32) * (size_t) shape->rank);
	return true;
}

bool
scattered_add(Context *cx, ScatteredSums **state, const Shape *shape, const i64 *index,
			  int index_length, f64 value)
{
	u32 offset = 0;
	int axis = 0;

	TRY(*state != NULL ? check_row_shape(cx, &(*state)->shape, shape)
					   : shape_check(cx, shape, DT_f64));
	if (index_length != shape->rank)
		return FAIL(cx, STATUS_INDEX,
					"an index into shape %s needs one entry for each axis, not %d",
					shape_text(shape).text, index_length);
	if (!scattered_locate(shape, index, &offset, &axis))
		return fail_index(cx, element_text(cx->host, DT_i64, &index[axis]).text, axis,
						  shape->lengths[axis]);
	TRY(*state != NULL || start(cx, shape, state));
	scattered_add_at(*state, offset, value);
	return true;
}

static void
add_queue(const ScatteredSums *state, f64 *totals)
{
	for (u32 i = 0; i < SCATTERED_QUEUE; i++)
	{
		u32 slot = (state->oldest + i) % SCATTERED_QUEUE;

		ASSERT(state->offsets[slot] < shape_count(&state->shape));
		totals[state->offsets[slot]] += state->values[slot];
	}
}

bool
scattered_combine(Context *cx, ScatteredSums *state, const ScatteredSums *other)
{
	Kernel add = kernel_for_operation(cx->host->kernels, OP_add, DT_f64);
	size_t count = shape_count(&state->shape);

	TRY(check_row_shape(cx, &state->shape, &other->shape));
	for (size_t done = 0; done < count; done += BLOCK)
	{
		TRY(context_continue(cx));
		add(state->totals + done,
			(const void *[MAX_ARITY]){state->totals + done, other->totals + done},
			LESSER(BLOCK, count - done));
	}
	add_queue(other, state->totals);
	return true;
}

bool
scattered_result(Context *cx, const ScatteredSums *state, Tensor *result)
{
	TRY(tensor_from_data(cx, DT_f64, &state->shape, state->totals, result));
	add_queue(state, result->data);
	return true;
}

bool
scattered_check(Context *cx, const void *value, size_t size, Status status)
{
	const ScatteredSums *state = value;

	TRY(check_state_size(cx, size, sizeof(ScatteredSums), status));
	if (state->version != SCATTERED_VERSION)
		return fail_state(cx, status, "Its format version is unknown.");
	if (state->oldest >= SCATTERED_QUEUE || !is_valid_state_shape(cx, &state->shape, DT_f64))
		return fail_state(cx, status, "Its header is malformed.");
	if (size != scattered_size(state))
		return fail_state(cx, status, "Its size does not match its shape.");
	for (int slot = 0; slot < SCATTERED_QUEUE; slot++)
		if (state->offsets[slot] >= shape_count(&state->shape))
			return fail_state(cx, status, "It holds a position that is out of range.");
	return true;
}
