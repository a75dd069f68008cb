/* The answers of the element-wise aggregates, from their state. */
#include "core/aggregate/statistic.h"

#include "core/aggregate/scaling.h"
#include "core/base/convert.h"
#include "core/base/integers.h"

#define BLOCK 1024

typedef enum Measure
{
	TOTAL,
	MEAN,
	SKIPPED,
	EXTREME,
	VARIANCE,
	DEVIATION
} Measure;

typedef struct Definition
{
	TotalsKind kind;
	Measure measure;
	int ddof;
} Definition;

#define DEFINITION(name, kind, measure, ddof) {TOTALS_##kind, measure, ddof},
static const Definition definitions[] = {STATISTIC_TABLE(DEFINITION)};

TotalsKind
statistic_totals_kind(Statistic statistic)
{
	return definitions[statistic].kind;
}

static DType
result_dtype(Measure measure, DType rows)
{
	if (measure == SKIPPED)
		return DT_i64;
	return measure == TOTAL ? dtype_summed(rows) : measure == EXTREME ? rows : dtype_real(rows);
}

static bool
write_integer_totals(Context *cx, const Accumulator *state, const Tensor *result)
{
	ASSERT(accumulator_has_integer_totals(state) && dtype_exceeds_f64(result->dtype));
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
total_weight(const Accumulator *state, size_t count, size_t index)
{
	if (state->kind == TOTALS_weighted)
		return state->weight;
	if (state->kind == TOTALS_nanmoments)
		return state->planes[3 * count + index];
	if (state->kind == TOTALS_nansum && state->plane_dtype == DT_f64)
		return (f64) state->rows - state->planes[count + index];
	return (f64) state->rows;
}

/* The statistic of an element whose totals are of its values divided by 2^exponent. */
static f64
scaled_value_at(Measure measure, f64 total, f64 remainder, f64 divisor, int exponent)
{
	int divisor_exponent = 0;

	if (measure == TOTAL)
		return ldexp(total, exponent);
	if (measure == DEVIATION)
		return ldexp(sqrt(total / divisor), exponent);
	if (measure == VARIANCE)
		return ldexp(total / divisor, 2 * exponent);

	/* A total weight may be as far from 1 as the total is. */
	f64 fraction = frexp(divisor, &divisor_exponent);
	f64 quotient = total / fraction;

	if (remainder != 0 && isfinite(fraction))
		quotient += (fma(-quotient, fraction, total) + remainder) / fraction;
	return ldexp(quotient, exponent - divisor_exponent);
}

static f64
value_at(const Accumulator *state, const Definition *definition, size_t count, size_t index)
{
	Measure measure = definition->measure;
	bool is_spread = measure == VARIANCE || measure == DEVIATION;
	f64 divisor = total_weight(state, count, index) - definition->ddof;

	if (measure == SKIPPED)
		return state->plane_dtype == DT_f64 ? state->planes[count + index] : 0;
	if (state->plane_dtype != DT_f64)
		return integer_mean(accumulator_total(state, count, index), (u64) state->rows);
	if (is_spread && !(divisor > 0))
		return NAN;

	f64 total = state->planes[is_spread ? 2 * count + index : index];
	f64 remainder =
		accumulator_is_compensated(state) ? state->planes[remainder_offset(count, index)] : 0;

	if (accumulator_is_scaled(state))
		return scaled_value_at(measure, total, remainder, divisor,
							   scaling_exponent(state, count, index));
	return measure == DEVIATION ? sqrt(total / divisor) : total / divisor;
}

static bool
write_values(Context *cx, const Accumulator *state, const Definition *definition,
			 const Tensor *result)
{
	f64 values[BLOCK];

	for (size_t done = 0; done < result->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, result->count - done);

		TRY(context_continue(cx));
		for (size_t i = 0; i < count; i++)
			values[i] = value_at(state, definition, result->count, done + i);
		kernels_cast(cx->host->kernels, tensor_at(result, done), result->dtype, values, DT_f64,
					 count);
	}
	return true;
}

bool
statistic_of(Context *cx, const Accumulator *state, Statistic statistic, Tensor *result,
			 bool *defined)
{
	const Definition *definition = &definitions[statistic];

	TRY(accumulator_expect(cx, state, definition->kind));
	*defined = state->rows > definition->ddof;
	if (!*defined)
		return true;
	if (state->kind == TOTALS_weighted && state->weight == 0)
	{
		error_set(cx, STATUS_DATA, "the weights of weighted_avg() sum to zero");
		return FAIL_HINT(cx, "To get NULL when every weight is zero, pass nullif(weight, 0).");
	}

	DType dtype = result_dtype(definition->measure, dtype_set_promote(state->dtypes));

	TRY(tensor_new(cx, dtype, &state->shape, result));
	if (definition->measure == TOTAL && state->plane_dtype != DT_f64)
		return write_integer_totals(cx, state, result);
	if ((definition->measure == TOTAL && !accumulator_is_scaled(state)) ||
		definition->measure == EXTREME)
		return convert_elements(cx, result->data, dtype, state->planes, state->plane_dtype,
								result->count, CAST_ROUND);
	return write_values(cx, state, definition, result);
}
