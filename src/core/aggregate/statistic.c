/* The answers of the element-wise aggregates, from their state. */
#include "core/aggregate/statistic.h"

#include "core/base/convert.h"

#define BLOCK 1024

typedef enum Measure
{
	TOTAL,
	MEAN,
	EXTREME,
	VARIANCE,
	DEVIATION
} Measure;

typedef struct Recipe
{
	Tally tally;
	Measure measure;
	int freedom_lost;
} Recipe;

#define RECIPE(name, tally, measure, lost) {TALLY_##tally, measure, lost},
static const Recipe recipes[] = {STATISTIC_TABLE(RECIPE)};

Tally
statistic_tally(Statistic statistic)
{
	return recipes[statistic].tally;
}

static DType
result_dtype(Measure measure, DType rows)
{
	return measure == TOTAL ? dtype_summed(rows) : measure == EXTREME ? rows : dtype_real(rows);
}

static bool
write_integer_totals(Context *cx, const Accumulator *state, const Tensor *result)
{
	for (size_t i = 0; i < result->count; i++)
	{
		__int128 total = accumulator_total(state, result->count, i);

		TRY(context_continue_at(cx, i));
		if (result->dtype == DT_u64 ? total != (u64) total : total != (i64) total)
			return fail_overflow(cx, "sum", result->dtype);
		((u64 *) result->data)[i] = (u64) total;
	}
	return true;
}

/* How many values, or how much weight, went into an element. */
static f64
amount_seen(const Accumulator *state, size_t count, size_t index)
{
	if (state->tally == TALLY_weighted)
		return state->weight;
	if (state->tally == TALLY_nanmoments)
		return state->planes[3 * count + index];
	if (state->tally == TALLY_nansum && state->held == DT_f64)
		return (f64) state->rows - state->planes[count + index];
	return (f64) state->rows;
}

static f64
quotient_at(const Accumulator *state, const Recipe *recipe, size_t count, size_t index)
{
	f64 divisor = amount_seen(state, count, index) - recipe->freedom_lost;

	if (state->held != DT_f64)
		return (f64) accumulator_total(state, count, index) / divisor;
	if (recipe->measure == MEAN)
		return state->planes[index] / divisor;

	f64 variance = divisor > 0 ? state->planes[2 * count + index] / divisor : NAN;

	return recipe->measure == DEVIATION ? sqrt(variance) : variance;
}

static bool
write_quotients(Context *cx, const Accumulator *state, const Recipe *recipe, const Tensor *result)
{
	f64 values[BLOCK];

	for (size_t done = 0; done < result->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, result->count - done);

		TRY(context_continue(cx));
		for (size_t i = 0; i < count; i++)
			values[i] = quotient_at(state, recipe, result->count, done + i);
		kernels_cast(cx->host->kernels, tensor_at(result, done), result->dtype, values, DT_f64,
					 count);
	}
	return true;
}

bool
statistic_of(Context *cx, const Accumulator *state, Statistic statistic, Tensor *result,
			 bool *defined)
{
	const Recipe *recipe = &recipes[statistic];

	TRY(accumulator_expect(cx, state, recipe->tally));
	*defined = state->rows > recipe->freedom_lost;
	if (!*defined)
		return true;
	if (state->tally == TALLY_weighted && state->weight == 0)
	{
		error_set(cx, STATUS_DATA, "the weights of weighted_avg() sum to zero");
		return FAIL_HINT(cx, "To get NULL when every weight is zero, pass nullif(weight, 0).");
	}

	DType dtype = result_dtype(recipe->measure, dtype_set_promote(state->dtypes));

	TRY(tensor_new(cx, dtype, &state->shape, result));
	if (recipe->measure == TOTAL && state->held != DT_f64)
		return write_integer_totals(cx, state, result);
	if (recipe->measure == TOTAL || recipe->measure == EXTREME)
		return convert_elements(cx, result->data, dtype, state->planes, state->held, result->count,
								CAST_ROUND);
	return write_quotients(cx, state, recipe, result);
}
