/* The metrics of a ranking, from its rows in the order of falling score. It starts as zeros. */
#pragma once

#include "core/base/context.h"

typedef struct Ranking
{
	f64 positives;
	f64 negatives;
	/* The pairs in which the positive row scores higher. A tie counts as half. */
	f64 ordered_pairs;
	/* Over the positive rows, the precision among the rows that score as high. */
	f64 precisions;
} Ranking;

/* For all the rows that have the next lower score. */
static inline void
ranking_add(Ranking *ranking, f64 positives, f64 negatives)
{
	ranking->ordered_pairs += negatives * (ranking->positives + positives / 2);
	ranking->positives += positives;
	ranking->negatives += negatives;
	ranking->precisions +=
		positives * ranking->positives / (ranking->positives + ranking->negatives);
}

/* NaN unless both classes occur. */
static inline f64
ranking_roc_auc(const Ranking *ranking)
{
	f64 pairs = ranking->positives * ranking->negatives;

	return pairs > 0 ? ranking->ordered_pairs / pairs : NAN;
}

static inline f64
ranking_average_precision(const Ranking *ranking)
{
	return ranking->positives > 0 ? ranking->precisions / ranking->positives : 0;
}
