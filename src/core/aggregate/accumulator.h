/* Adding rows to the state of an element-wise aggregate, and combining two states. */
#pragma once

#include "core/aggregate/row_shape.h"
#include "core/aggregate/state.h"

bool accumulator_expect(Context *cx, const Accumulator *state, TotalsKind kind);

/*
 * These two change `*state` in place, or point it at a new one that the Context holds. The first
 * takes NULL for a state with no rows. After a failure the state is of no use.
 */
bool accumulator_add(Context *cx, Accumulator **state, TotalsKind kind, const Tensor *row,
					 f64 weight);
bool accumulator_combine(Context *cx, Accumulator **state, const Accumulator *other);
