/* The answers of the element-wise aggregates, from their state. */
#pragma once

#include "core/aggregate/accumulator.h"

/* X(name, kind, measure, degrees of freedom lost) */
#define STATISTIC_TABLE(X)                     \
	X(sum, sum, TOTAL, 0)                      \
	X(avg, sum, MEAN, 0)                       \
	X(nansum, nansum, TOTAL, 0)                \
	X(nanavg, nansum, MEAN, 0)                 \
	X(count_nan, nansum, SKIPPED, 0)           \
	X(weighted_avg, weighted, MEAN, 0)         \
	X(min, min, EXTREME, 0)                    \
	X(max, max, EXTREME, 0)                    \
	X(nanmin, nanmin, EXTREME, 0)              \
	X(nanmax, nanmax, EXTREME, 0)              \
	X(var_pop, moments, VARIANCE, 0)           \
	X(var_samp, moments, VARIANCE, 1)          \
	X(stddev_pop, moments, DEVIATION, 0)       \
	X(stddev_samp, moments, DEVIATION, 1)      \
	X(nanstddev_pop, nanmoments, DEVIATION, 0) \
	X(nanstddev_samp, nanmoments, DEVIATION, 1)

#define STATISTIC_CODE(name, ...) STATISTIC_##name,
typedef enum Statistic
{
	STATISTIC_TABLE(STATISTIC_CODE) STATISTIC_COUNT
} Statistic;

/* What a state must keep to give that statistic. */
TotalsKind statistic_totals_kind(Statistic statistic);

/* `*defined` is false, and `result` is not set, for a sample statistic of one row. */
bool statistic_of(Context *cx, const Accumulator *state, Statistic statistic, Tensor *result,
				  bool *defined);
