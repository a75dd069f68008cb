/* Quantiles, by linear interpolation. */
#pragma once

#include "core/reduce/fold.h"

/* The Reducer's stream must be in memory, with the folded axes last. */
bool group_quantiles(Reducer *reducer, bool skip_nan, f64 q, f64 *quantiles);
