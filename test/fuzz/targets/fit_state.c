/* Fuzzes the state of fit_ridge and fit_pca. Any model that it gives must be a valid one. */
#include "fuzz/fuzz.h"

#include "core/fit/one_pass.h"

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	UncheckedState given;
	UncheckedState twin;
	StoredModel stored;

	TRY(state_read_binary(cx, data, size, &given) &&
		one_pass_check(cx, given.value, given.size, STATUS_BAD_BINARY));
	MUST(state_read_binary(cx, data, size, &twin));
	TRY(one_pass_combine(cx, twin.value, given.value) && one_pass_fit(cx, twin.value, &stored));
	MUST(model_read_binary(cx, (u8 *) stored.value + MODEL_FILE_OFFSET,
						   stored.size - MODEL_FILE_OFFSET, &stored));
	return true;
}

bool
fuzz_seeds(Context *cx)
{
	f64 rows[][3] = {{1, 2, 0.5}, {-3, 1e9, 2}, {4, 7, -1}};

	for (i32 components = 0; components <= 2; components++)
	{
		OnePassState *state = NULL;

		for (int row = 0; row < COUNT_OF(rows); row++)
		{
			TRY(one_pass_add(cx, &state, &(OnePassOptions){0, components, components == 2},
							 &(Tensor){DT_f64, {1, {2}}, 2, rows[row], NULL},
							 components == 0 ? &rows[row][2] : NULL));
			TRY(row < 2 || covariance_flush(cx, one_pass_covariance(state)));
			add_seed((u8 *) state + STATE_BODY_OFFSET, one_pass_size(state) - STATE_BODY_OFFSET);
		}
	}
	return true;
}
