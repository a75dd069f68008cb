/* Norms and log-sum-exp of a Reducer's group. They leave the range only if the result does. */
#pragma once

#include "core/ops/reduce/fold.h"

/* `skip_nan` is for floats only. */
bool group_norms(Reducer *reducer, bool skip_nan, f64 p, f64 *norms);
bool group_logsumexp(Reducer *reducer, f64 *results);
