/* Fuzzes the state of tensor_scatter_agg, and all that can then be done with one. */
#include "fuzz/fuzz.h"

#include "core/aggregate/scattered_sums.h"

static const i64 last[MAX_RANK] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	UncheckedState given;
	ScatteredSums *other = NULL;
	Tensor result;

	TRY(state_read_binary(cx, data, size, &given));
	TRY(scattered_check(cx, given.value, given.size, STATUS_BAD_BINARY));

	ScatteredSums *state = given.value;
	Shape shape = state->shape;

	MUST(scattered_add(cx, &other, &shape, last, shape.rank, 1));
	MUST(scattered_combine(cx, other, state) && scattered_combine(cx, state, other));
	for (int i = 0; i < SCATTERED_QUEUE / 2; i++)
		MUST(scattered_add(cx, &state, &shape, last, shape.rank, 1));
	INSIST(scattered_check(cx, state, given.size, STATUS_DAMAGED));
	MUST(scattered_result(cx, state, &result));
	return round_trip(cx, &result);
}

static bool
add_state(Context *cx, const Tensor *sample)
{
	ScatteredSums *state = NULL;

	if (sample->count == 0 || sample->dtype != DT_f64)
		return true;
	TRY(scattered_add(cx, &state, &sample->shape, last, sample->shape.rank, 0.5));
	add_seed((u8 *) state + STATE_BODY_OFFSET, scattered_size(state) - STATE_BODY_OFFSET);
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	return for_sample_tensors(cx, add_state);
}
