/*
 * The state of the element-wise aggregates: one flat value, which can be updated in place, stored,
 * and sent to another process or server to be combined there.
 */
#pragma once

#include "core/aggregate/state_io.h"
#include "core/base/tensor.h"
#include "kernels/accumulators.h"

/*
 * A state is written in the lowest version that its rows allow. Version 2 adds a plane of
 * exponents, and version 3 a plane of remainders after that; see scaling.h.
 */
#define ACCUMULATOR_VERSION_PLAIN 1
#define ACCUMULATOR_VERSION_SCALED 2
#define ACCUMULATOR_VERSION_COMPENSATED 3
/* More than the product of any two float64 needs. */
#define MAX_SCALING_EXPONENT 4096

/* It has seen at least one row. There is no padding, and lengths past the rank are zero. */
typedef struct Accumulator
{
	u32 size_word; /* the caller's, as in a tensor */
	u8 version;
	u8 kind;
	DTypeSet dtypes;
	i64 rows;
	f64 weight; /* of all rows, for TOTALS_weighted */
	/*
	 * The planes' dtype: see accumulator_plane_dtype(). Integer totals are two planes, low then
	 * high.
	 */
	i32 plane_dtype;
	Shape shape;
	f64 planes[];
} Accumulator;

_Static_assert(sizeof(Accumulator) == 96, "the stored form must not change");

static inline bool
totals_are_sums(TotalsKind kind)
{
	return kind == TOTALS_sum || kind == TOTALS_nansum;
}

static inline bool
totals_are_extremes(TotalsKind kind)
{
	return kind == TOTALS_min || kind == TOTALS_max || kind == TOTALS_nanmin ||
		   kind == TOTALS_nanmax;
}

static inline bool
totals_are_moments(TotalsKind kind)
{
	return kind == TOTALS_moments || kind == TOTALS_nanmoments;
}

static inline bool
accumulator_is_scaled(const Accumulator *state)
{
	return state->version >= ACCUMULATOR_VERSION_SCALED;
}

static inline bool
accumulator_is_compensated(const Accumulator *state)
{
	return state->version == ACCUMULATOR_VERSION_COMPENSATED;
}

static inline bool
accumulator_has_integer_totals(const Accumulator *state)
{
	return state->plane_dtype != DT_f64 && totals_are_sums(state->kind);
}

/* How many planes of float64 a kind has, not counting exponents and remainders. */
static inline size_t
totals_planes(TotalsKind kind)
{
#define TOTALS_PLANES(kind, planes) planes,
	static const size_t counts[] = {TOTALS_TABLE(TOTALS_PLANES)};

	return counts[kind];
}

/* An integer total. */
static inline __int128
accumulator_total(const Accumulator *state, size_t count, size_t index)
{
	const u64 *words = (const u64 *) state->planes;

	return (__int128) ((unsigned __int128) words[count + index] << 64 | words[index]);
}

/* Where an element's remainder is among the planes of a compensated state. */
static inline size_t
remainder_offset(size_t count, size_t index)
{
	return (totals_planes(TOTALS_weighted) + 1) * count + index;
}

/* int64 or uint64 while the answer can be exact, and otherwise float64. */
DType accumulator_plane_dtype(TotalsKind kind, DTypeSet dtypes);
/* For a state whose shape is within the limits. */
size_t accumulator_size(const Accumulator *state);
/* A state with this header and planes of zeros. */
bool accumulator_allocate(Context *cx, const Accumulator *header, Accumulator **state);
