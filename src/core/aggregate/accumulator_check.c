/* Checking the state of an element-wise aggregate that comes from outside. */
#include "core/aggregate/accumulator_check.h"

#include "core/aggregate/scaling.h"

bool
accumulator_check(Context *cx, const void *value, size_t size, Status status)
{
	const Accumulator *state = value;

	TRY(check_state_size(cx, size, sizeof(Accumulator), status));
	if (state->version < ACCUMULATOR_VERSION_PLAIN ||
		state->version > ACCUMULATOR_VERSION_COMPENSATED)
		return fail_state(cx, status, "Its format version is unknown.");
	if (state->kind >= TOTALS_COUNT || state->dtypes == 0 || state->dtypes >> DTYPE_COUNT != 0 ||
		state->plane_dtype != accumulator_plane_dtype(state->kind, state->dtypes) ||
		state->rows < 1 ||
		(state->kind != TOTALS_weighted &&
		 (state->weight != 0 || accumulator_is_compensated(state))) ||
		(accumulator_is_scaled(state) &&
		 (state->plane_dtype != DT_f64 || totals_are_extremes(state->kind))) ||
		!is_valid_state_shape(cx, &state->shape, DT_u8))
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

bool
accumulator_check_whole(Context *cx, const void *value, size_t size, Status status)
{
	const Accumulator *state = value;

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
