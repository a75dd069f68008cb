/* Principal components from a covariance. */
#pragma once

#include "core/aggregate/covariance.h"
#include "core/fit/spectrum.h"
#include "core/ops/model/model.h"

/* There must be from 1 to `width` components. */
bool fit_pca(Context *cx, const Scatter *scatter, size_t components, b8 whiten,
			 StoredModel *stored);
