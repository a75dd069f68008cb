/* Norms and log-sum-exp of a Folder's batch. They overflow or underflow only if the result does. */
#pragma once

#include "core/reduce/fold.h"

/* `skip_nan` is for floats only. */
bool batch_norms(Folder *folder, bool skip_nan, f64 p, f64 *norms);
bool batch_logsumexp(Folder *folder, f64 *results);
