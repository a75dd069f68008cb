/* Quantiles, by linear interpolation. */
#pragma once

#include "core/reduce/fold.h"

/* The Folder's stream must be in memory, with the folded axes last. */
bool batch_quantiles(Folder *folder, bool skip_nan, f64 q, f64 *quantiles);
