/*
 * Keeping an aggregate's totals within float64's range when its rows are huge or tiny.
 *
 * A scaled state has one more plane, of exponents. An element's totals are those of its values
 * divided by 2^exponent. A state becomes scaled only when a row needs that, so most never do.
 */
#pragma once

#include "core/aggregate/state.h"

/* 0 in a state that is not scaled. `count` is the number of elements in a row. */
int scaling_exponent(const Accumulator *state, size_t count, size_t index);

/* The values that cannot need a scaled state. Extremes never need one. */
SafeRange scaling_safe_range(TotalsKind kind);
/* Whether the weight of a row is so large or small that any value may need one. */
bool scaling_is_extreme_weight(f64 weight);

/* The exponent that an element should have in order to take in `x` times 2^x_exponent. */
int scaling_exponent_for(const Accumulator *state, size_t count, size_t index, f64 x,
						 int x_exponent);
/* The exponent that an element should have in order to be merged with that of `other`. */
int scaling_common_exponent(const Accumulator *state, const Accumulator *other, size_t count,
							size_t index);
/* Changes an element's exponent and its totals together. The state must be scaled. */
void scaling_set_exponent(Accumulator *state, size_t count, size_t index, int exponent);
