/*
 * Fuzzes the state of a covariance, as binary or as text, and all that can then be done with one.
 */
#include "fuzz/fuzz.h"

#include "core/aggregate/covariance.h"

static bool
finish(Context *cx, Covariance *state)
{
	Covariance *compact = NULL;
	Tensor result;

	MUST(covariance_compact(cx, state, &compact) && covariance_flush(cx, state));
	INSIST(compact->rows == state->rows);
	MUST(covariance_matrix(cx, compact, &result) && correlation_matrix(cx, state, &result));
	return round_trip(cx, &result);
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	UncheckedState given;
	UncheckedState twin;
	Covariance *other = NULL;
	char *text = NULL;
	Tensor row;

	TRY((state_read_binary(cx, data, size, &given) &&
		 covariance_check(cx, given.value, given.size, STATUS_BAD_BINARY)) ||
		(state_read_text(cx, (const char *) data, size, &given) &&
		 covariance_check(cx, given.value, given.size, STATUS_BAD_TEXT)));
	MUST(state_write_text(cx, given.value, given.size, &text));
	MUST(state_read_text(cx, text, strlen(text), &twin));
	MUST(covariance_check(cx, twin.value, twin.size, STATUS_BAD_TEXT));

	Covariance *state = twin.value;
	f64 element = ldexp(1, 8 * (i8) data[size - 1]);

	TRY(covariance_combine(cx, state, given.value));
	TRY(tensor_filled(cx, DT_f64, &(Shape){1, {state->width}}, &(Element){.as_f64 = element},
					  &row));
	for (int i = 0; i < 5; i++)
		MUST(covariance_add(cx, &state, &row));
	MUST(covariance_add(cx, &other, &row));
	return covariance_combine(cx, other, given.value) && finish(cx, other) && finish(cx, state) &&
		   finish(cx, given.value);
}

static bool
add_states(Context *cx, const Tensor *row)
{
	Covariance *state = NULL;
	char *text = NULL;

	for (int i = 0; i < 2 && row->shape.rank == 1 && row->count < 8; i++)
	{
		TRY(covariance_add(cx, &state, row) && (i == 0 || covariance_compact(cx, state, &state)));
		TRY(state_write_text(cx, state, covariance_size(state), &text));
		add_seed((u8 *) state + STATE_BODY_OFFSET, covariance_size(state) - STATE_BODY_OFFSET);
		add_seed(text, strlen(text));
	}
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	return for_sample_tensors(cx, add_states);
}
