/* Reading, checking and writing an aggregate's state. */
#include "core/aggregate/accumulator_io.h"

#include "core/aggregate/scaling.h"

static bool
is_valid_shape(Context *cx, const Shape *shape)
{
	TRY(shape->rank >= 0 && shape->rank <= MAX_RANK);
	for (int axis = shape->rank; axis < MAX_RANK; axis++)
		TRY(shape->lengths[axis] == 0);
	return shape_check(cx, shape, DT_u8);
}

bool
accumulator_check(Context *cx, const Accumulator *state, size_t size, Status status)
{
	TRY(check_state_size(cx, size, sizeof(Accumulator), status));
	if (state->version != ACCUMULATOR_VERSION_PLAIN && !accumulator_is_scaled(state))
		return fail_state(cx, status, "Its format version is unknown.");
	if (state->kind >= TOTALS_COUNT || state->dtypes == 0 || state->dtypes >> DTYPE_COUNT != 0 ||
		state->plane_dtype != accumulator_plane_dtype(state->kind, state->dtypes) ||
		state->rows < 1 || (state->kind != TOTALS_weighted && state->weight != 0) ||
		(accumulator_is_scaled(state) &&
		 (state->plane_dtype != DT_f64 || totals_are_extremes(state->kind))) ||
		!is_valid_shape(cx, &state->shape))
		return fail_state(cx, status, "Its header is malformed.");
	return size == accumulator_size(state) ||
		   fail_state(cx, status, "Its size does not match its shape.");
}

static bool
is_count_of_rows(const Accumulator *state, f64 count)
{
	return count >= 0 && count <= (f64) state->rows && count == floor(count);
}

static bool
is_possible_element(const Accumulator *state, size_t count, size_t index)
{
	const f64 *p = state->planes + index;

	if (accumulator_is_scaled(state) &&
		p[totals_planes(state->kind) * count] != scaling_exponent(state, count, index))
		return false;
	switch (state->kind)
	{
		case TOTALS_nansum:
			return state->plane_dtype != DT_f64 || is_count_of_rows(state, p[count]);
		case TOTALS_moments:
			return !(p[2 * count] < 0);
		case TOTALS_nanmoments:
			return !(p[2 * count] < 0) && is_count_of_rows(state, p[3 * count]);
		default:
			return true;
	}
}

static bool
check_whole(Context *cx, const Accumulator *state, size_t size, Status status)
{
	TRY(accumulator_check(cx, state, size, status));

	size_t count = shape_count(&state->shape);

	for (size_t i = 0; i < count; i++)
	{
		TRY(context_continue_at(cx, i));
		if (!is_possible_element(state, count, i))
			return fail_state(
				cx, status, "It holds a count, an exponent or a sum of squares that no rows give.");
	}
	return true;
}

bool
accumulator_read_binary(Context *cx, const u8 *data, size_t size, Accumulator **state)
{
	UncheckedState given;

	TRY(state_read_binary(cx, data, size, &given));
	*state = given.value;
	return check_whole(cx, *state, given.size, STATUS_BAD_BINARY);
}

bool
accumulator_read_text(Context *cx, const char *text, size_t length, Accumulator **state)
{
	UncheckedState given;

	TRY(state_read_text(cx, text, length, &given));
	*state = given.value;
	return check_whole(cx, *state, given.size, STATUS_BAD_TEXT);
}

bool
accumulator_write_text(Context *cx, const Accumulator *state, char **text)
{
	return state_write_text(cx, state, accumulator_size(state), text);
}
