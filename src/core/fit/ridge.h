/* Ridge regression from a covariance. */
#pragma once

#include "core/aggregate/covariance.h"
#include "core/ops/model/model.h"

/* The last column is y. */
bool fit_ridge(Context *cx, const Scatter *scatter, f64 alpha, StoredModel *stored);
