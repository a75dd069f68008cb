/* Choosing the centers that a k-means starts from. */
#pragma once

#include "core/fit/clusters.h"
#include "core/fit/reservoir.h"

typedef struct Seeding
{
	Clusters *clusters;
	u64 random;
	/* Weighted rows that stand for all of them. */
	Reservoir sample;
	/* The mean over the columns of their variances, from the sample. */
	f64 variance;

	/*
	 * For each row of the sample: its squared distance to the nearest seed, now and in two trials.
	 */
	f64 *distances[3];
	f64 *running_sums;
	f64 *best_centers;
} Seeding;

/* Draws the sample. That takes one pass, and changes the centers. */
bool seeding_start(Clusters *clusters, u64 seed, Seeding *seeding);

/* Sets the centers, differently each time. */
bool seeding_choose(Seeding *seeding);
