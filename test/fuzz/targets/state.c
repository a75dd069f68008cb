/* Fuzzes an aggregate's state, as binary or as text, and all that can then be done with one. */
#include "fuzz/fuzz.h"

#include "core/aggregate/accumulator_check.h"
#include "core/aggregate/statistic.h"

static const u8 *
body_of(const Accumulator *state)
{
	return (const u8 *) state + STATE_BODY_OFFSET;
}

static size_t
body_size(const Accumulator *state)
{
	return accumulator_size(state) - STATE_BODY_OFFSET;
}

/* A statistic may be refused: the state is of another kind, or a total is out of range. */
static bool
finish(Context *cx, const Accumulator *state)
{
	MUST(accumulator_check(cx, state, accumulator_size(state), STATUS_DAMAGED));
	for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++)
	{
		Tensor result;
		bool defined = false;

		if (statistic_of(cx, state, (Statistic) statistic, &result, &defined) && defined)
			TRY(round_trip(cx, &result));
	}
	return true;
}

static bool
is_sound(Context *cx, const UncheckedState *given, Accumulator **state)
{
	*state = given->value;
	return accumulator_check_whole(cx, given->value, given->size, STATUS_BAD_BINARY);
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	Accumulator *state = NULL;
	UncheckedState given;
	Accumulator *twin = NULL;
	Accumulator *other = NULL;
	char *text = NULL;
	Tensor row;

	TRY((state_read_binary(cx, data, size, &given) && is_sound(cx, &given, &state)) ||
		(state_read_text(cx, (const char *) data, size, &given) && is_sound(cx, &given, &state)));
	MUST(state_write_text(cx, state, given.size, &text));
	MUST(state_read_text(cx, text, strlen(text), &given) && is_sound(cx, &given, &twin));
	INSIST(body_size(twin) == body_size(state));
	INSIST(memcmp(body_of(twin), body_of(state), body_size(state)) == 0);
	TRY(finish(cx, state));

	TRY(accumulator_combine(cx, &twin, state) && finish(cx, twin));
	TRY(tensor_filled(cx, (DType) (data[size - 1] % DTYPE_COUNT), &state->shape,
					  &(Element){.as_u64 = 1}, &row));
	TRY(accumulator_add(cx, &twin, state->kind, &row, 0) && finish(cx, twin));
	TRY(accumulator_add(cx, &other, state->kind, &row, 0));
	return accumulator_combine(cx, &other, state) && finish(cx, other);
}

static bool
add_states(Context *cx, const Tensor *row)
{
	for (int kind = 0; kind < TOTALS_COUNT && row->shape.rank < 3; kind++)
	{
		Accumulator *state = NULL;
		char *text = NULL;

		for (int i = 0; i < 2; i++)
			TRY(accumulator_add(cx, &state, (TotalsKind) kind, row, kind == TOTALS_weighted));
		TRY(state_write_text(cx, state, accumulator_size(state), &text));
		add_seed(body_of(state), body_size(state));
		if (row->shape.rank == 0)
			add_seed(text, strlen(text));
	}
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	return for_sample_tensors(cx, add_states);
}
