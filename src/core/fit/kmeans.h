/* k-means, by Lloyd's algorithm. */
#pragma once

#include "core/fit/blocks.h"
#include "core/ops/model/model.h"

typedef struct KMeansOptions
{
	/* Each of these three is at least 1. */
	size_t centers;
	int starts;
	int most_iterations;
	/* It stops when the centers' squared moves sum to this share of a column's mean variance. */
	f64 tolerance;
	u64 seed;
} KMeansOptions;

bool fit_kmeans(Context *cx, const TrainingRows *rows, const KMeansOptions *options,
				StoredModel *stored);
