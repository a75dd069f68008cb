/* Adding to the scaled and compensated states of the element-wise aggregates. */
#include "core/aggregate/scaling.h"

#include "core/base/integers.h"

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

/* Changes an element's exponent and its totals together. The state must be scaled. */
static void
set_exponent(Accumulator *state, size_t count, size_t index, int exponent)
{
	f64 *totals = state->planes + index;
	int shift = scaling_exponent(state, count, index) - exponent;

	ASSERT(accumulator_is_scaled(state) && index < count);
	if (shift == 0)
		return;
	totals[0] = ldexp(totals[0], shift);
	if (totals_are_moments(state->kind))
	{
		totals[count] = ldexp(totals[count], shift);
		totals[2 * count] = ldexp(totals[2 * count], 2 * shift);
	}
	if (accumulator_is_compensated(state))
		totals[remainder_offset(count, 0)] = ldexp(totals[remainder_offset(count, 0)], shift);
	state->planes[exponent_offset(state, count, index)] = exponent;
}

bool
scaling_was_rounded(const Kernels *kernels, const Tensor *row, size_t first, size_t count,
					const f64 *values)
{
	const AccumulatorKernels *all = kernels->accumulators;
	f64 lost[ROW_BLOCK];

	ASSERT(count <= ROW_BLOCK && dtype_exceeds_f64(row->dtype));
	if (!all->any_outside(values, count, (SafeRange){0, MAX_EXACT_INTEGER - 1}))
		return false;
	memset(lost, 0, count * sizeof(f64));
	all->add_rounded_parts(lost, tensor_at(row, first), count, row->dtype == DT_i64);
	return all->any_outside(lost, count, (SafeRange){0, 0});
}

bool
scaling_upgrade(Context *cx, const Accumulator *state, u8 version, Accumulator **result)
{
	Accumulator header = *state;

	ASSERT(version >= state->version && version <= ACCUMULATOR_VERSION_COMPENSATED);
	header.version = version;
	return accumulator_allocate(cx, &header, result) &&
		   context_copy(cx, (*result)->planes, state->planes,
						accumulator_size(state) - sizeof(Accumulator));
}

/* Part of a row. Element `first + i` is highs[i] + lows[i]; only a compensated state reads lows. */
typedef struct Block
{
	size_t first;
	size_t count;
	f64 share;
	f64 highs[ROW_BLOCK];
	f64 lows[ROW_BLOCK];
} Block;

static bool
needs_rescaling(const AccumulatorKernels *kernels, const Accumulator *state, size_t total,
				const Block *block)
{
	return !accumulator_is_scaled(state) ||
		   (state->kind == TOTALS_weighted && scaling_is_extreme_weight(block->share)) ||
		   kernels->any_outside(block->highs, block->count, scaling_safe_range(state->kind)) ||
		   kernels->any_outside(state->planes + exponent_offset(state, total, block->first),
								block->count, (SafeRange){0, 0});
}

/* Gives each element the exponent that its new value needs, and scales that value to match. */
static bool
rescale(Context *cx, Accumulator **state, size_t total, Block *block)
{
	TotalsKind kind = (*state)->kind;
	int weight_exponent = 0;

	if (kind == TOTALS_weighted && isfinite(block->share))
		block->share = frexp(block->share, &weight_exponent);

	/* A value of no weight must not set the scale, but NaN and infinities still spread. */
	f64 factor = kind == TOTALS_weighted && block->share == 0 ? 0 : 1;

	for (size_t i = 0; i < block->count; i++)
	{
		f64 value = block->highs[i] * factor;
		int exponent =
			exponent_for_magnitudes(kind, magnitude_of_totals(*state, total, block->first + i),
									magnitude_of(value, weight_exponent));

		if (exponent != 0 && !accumulator_is_scaled(*state))
			TRY(scaling_upgrade(cx, *state, ACCUMULATOR_VERSION_SCALED, state));
		if (accumulator_is_scaled(*state))
			set_exponent(*state, total, block->first + i, exponent);
		block->highs[i] = ldexp(value, weight_exponent - exponent);
		if (block->lows[i] != 0)
			block->lows[i] = ldexp(block->lows[i] * factor, weight_exponent - exponent);
	}
	return true;
}

bool
scaling_add(Context *cx, Accumulator **state, const Tensor *row, size_t first, size_t count,
			const f64 *values, f64 share)
{
	const AccumulatorKernels *kernels = cx->host->kernels->accumulators;
	Block block;

	ASSERT(count <= ROW_BLOCK && first + count <= row->count);
	ASSERT((*state)->plane_dtype == DT_f64);
	block.first = first;
	block.count = count;
	block.share = share;
	memcpy(block.highs, values, count * sizeof(f64));
	memset(block.lows, 0, count * sizeof(f64));
	if (accumulator_is_compensated(*state) && dtype_exceeds_f64(row->dtype))
		kernels->add_rounded_parts(block.lows, tensor_at(row, first), count, row->dtype == DT_i64);
	if (needs_rescaling(kernels, *state, row->count, &block))
		TRY(rescale(cx, state, row->count, &block));

	f64 *totals = (*state)->planes + first;

	if (accumulator_is_compensated(*state))
		kernels->add_compensated(totals, totals + remainder_offset(row->count, 0), block.highs,
								 block.lows, count, block.share);
	else
		kernels->of_f64[(*state)->kind](totals, row->count, block.highs, count, block.share);
	return true;
}

bool
scaling_match(Context *cx, Accumulator **state, const Accumulator **other)
{
	size_t count = shape_count(&(*state)->shape);
	u8 version = GREATER((*state)->version, (*other)->version);
	Accumulator *copy = NULL;

	TRY(scaling_upgrade(cx, *other, version, &copy));
	if ((*state)->version != version)
		TRY(scaling_upgrade(cx, *state, version, state));
	for (size_t i = 0; i < count; i++)
	{
		int exponent = exponent_for_magnitudes(copy->kind, magnitude_of_totals(*state, count, i),
											   magnitude_of_totals(copy, count, i));

		TRY(context_continue_at(cx, i));
		set_exponent(*state, count, i, exponent);
		set_exponent(copy, count, i, exponent);
	}
	*other = copy;
	return true;
}
