/* Means, variances and extremes of a Reducer's group, in float64. `skip_nan` is for floats only. */
#pragma once

#include "core/reduce/fold.h"

bool group_means(Reducer *reducer, bool skip_nan, f64 *means);
/* Equal values have exactly their value as mean, and a variance of exactly 0. */
bool group_moments(Reducer *reducer, bool skip_nan, i32 ddof, f64 *means, f64 *variances);

/* The least or greatest term. With `skip_nan`, NaN where there are no others. */
bool group_extremes(Reducer *reducer, const FoldPass *pass, void *extremes);
