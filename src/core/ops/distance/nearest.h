/* The nearest of some centers to each of many rows. */
#pragma once

#include "core/base/operand.h"
#include "core/ops/distance/measure.h"

/*
 * For each of `count` rows that lie end to end, sets the position of its nearest center and, unless
 * `distances` is NULL, the distance to it. These are what argmin gives for the row's
 * distance_pairwise(): the first NaN if there is one, and otherwise the first of the least.
 *
 * `centers` is a vector or a matrix with at least one row, and its rows are as long as the others.
 * The dtypes must have passed check_metric_dtypes(). Centers that are not cached are prepared on
 * each call, which takes about as long as searching for a few dozen rows.
 */
bool nearest_centers(Context *cx, Metric metric, const Operand *centers, Vector rows, size_t count,
					 i64 *positions, f64 *distances);
