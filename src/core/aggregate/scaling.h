/*
 * Totals that float64 alone would get wrong. A state changes version only when a row needs that, so
 * most never do.
 *
 * A scaled state keeps the totals of huge or tiny rows within range. It has one more plane, of
 * exponents, and an element's totals are those of its values divided by 2^exponent.
 *
 * A compensated state is a scaled one of weighted totals that has met an integer which float64
 * cannot hold. It has a last plane, of remainders: what each total lost by rounding.
 */
#pragma once

#include "core/aggregate/state.h"

/* Elements of a row that are added at a time, so that converted ones are still in L1 when read. */
#define ROW_BLOCK 1024

/* 0 in a state that is not scaled. `count` is the number of elements in a row. */
int scaling_exponent(const Accumulator *state, size_t count, size_t index);

/* The values that cannot need a scaled state. Extremes never need one. */
SafeRange scaling_safe_range(TotalsKind kind);
/* Whether the weight of a row is so large or small that any value may need one. */
bool scaling_is_extreme_weight(f64 weight);

/*
 * Whether `values` differ from the 64-bit integers of `row`, from `first` on, that they stand for.
 */
bool scaling_was_rounded(const Kernels *kernels, const Tensor *row, size_t first, size_t count,
						 const f64 *values);

/* A copy of `state` in a version that is no lower than its own. */
bool scaling_upgrade(Context *cx, const Accumulator *state, u8 version, Accumulator **result);

/*
 * Adds up to ROW_BLOCK elements of `row`, from `first` on; `values` has them in float64. The state
 * becomes a scaled one if it must.
 */
bool scaling_add(Context *cx, Accumulator **state, const Tensor *row, size_t first, size_t count,
				 const f64 *values, f64 share);

/* Gives `*state`, and a copy of `*other`, the same version and the same exponents. */
bool scaling_match(Context *cx, Accumulator **state, const Accumulator **other);
