/* Keeping an aggregate's totals within float64's range when its rows are huge or tiny. */
#include "core/aggregate/scaling.h"

/* Between 2^-400 and 2^400, values can be squared or weighted, and summed, without scaling. */
#define SAFE_EXPONENT 400
#define SAFE_MAGNITUDE 0x1p400
/* A plain sum cannot underflow, and 2^63 values below 2^900 cannot overflow it. */
#define SAFE_SUM_EXPONENT 900
#define SAFE_SUM_MAGNITUDE 0x1p900
/* Stands for 0, an infinity or NaN, which any scale suits. */
#define NO_EXPONENT (-2 * MAX_SCALING_EXPONENT)

static size_t
exponent_offset(const Accumulator *state, size_t count, size_t index)
{
	return totals_planes(state->kind) * count + index;
}

int
scaling_exponent(const Accumulator *state, size_t count, size_t index)
{
	if (!accumulator_is_scaled(state))
		return 0;

	/* The planes of a stored state are not checked, and may hold anything. */
	f64 exponent = state->planes[exponent_offset(state, count, index)];

	return fabs(exponent) <= MAX_SCALING_EXPONENT ? (int) exponent : 0;
}

SafeRange
scaling_safe_range(TotalsKind kind)
{
	return totals_are_sums(kind) ? (SafeRange){0, SAFE_SUM_MAGNITUDE}
								 : (SafeRange){1 / SAFE_MAGNITUDE, SAFE_MAGNITUDE};
}

bool
scaling_is_extreme_weight(f64 weight)
{
	return weight != 0 && (fabs(weight) < 1 / SAFE_MAGNITUDE || fabs(weight) > SAFE_MAGNITUDE);
}

/* The binary exponent of x * 2^exponent. */
static int
magnitude_of(f64 x, int exponent)
{
	return x != 0 && isfinite(x) ? ilogb(x) + exponent : NO_EXPONENT;
}

/* The binary exponent of the largest quantity in an element's totals. */
static int
magnitude_of_totals(const Accumulator *state, size_t count, size_t index)
{
	const f64 *totals = state->planes + index;
	f64 largest = fabs(totals[0]);

	if (totals_are_moments(state->kind))
		largest = fmax(largest, fmax(fabs(totals[count]), sqrt(totals[2 * count])));
	return magnitude_of(largest, scaling_exponent(state, count, index));
}

static int
exponent_for_magnitudes(TotalsKind kind, int a, int b)
{
	int magnitude = GREATER(a, b);
	bool is_safe = totals_are_sums(kind)
					   ? magnitude < SAFE_SUM_EXPONENT
					   : magnitude == NO_EXPONENT || GREATER(magnitude, -magnitude) < SAFE_EXPONENT;

	return is_safe ? 0 : LESSER(GREATER(magnitude, -MAX_SCALING_EXPONENT), MAX_SCALING_EXPONENT);
}

int
scaling_exponent_for(const Accumulator *state, size_t count, size_t index, f64 x, int x_exponent)
{
	return exponent_for_magnitudes(state->kind, magnitude_of_totals(state, count, index),
								   magnitude_of(x, x_exponent));
}

int
scaling_common_exponent(const Accumulator *state, const Accumulator *other, size_t count,
						size_t index)
{
	return exponent_for_magnitudes(state->kind, magnitude_of_totals(state, count, index),
								   magnitude_of_totals(other, count, index));
}

void
scaling_set_exponent(Accumulator *state, size_t count, size_t index, int exponent)
{
	f64 *totals = state->planes + index;
	int shift = scaling_exponent(state, count, index) - exponent;

	if (shift == 0)
		return;
	totals[0] = ldexp(totals[0], shift);
	if (totals_are_moments(state->kind))
	{
		totals[count] = ldexp(totals[count], shift);
		totals[2 * count] = ldexp(totals[2 * count], 2 * shift);
	}
	state->planes[exponent_offset(state, count, index)] = exponent;
}
