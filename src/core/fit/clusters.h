/* The centers of a k-means, and one iteration of Lloyd's algorithm, in the blocks' coordinates. */
#pragma once

#include "core/fit/blocks.h"
#include "core/ops/distance/measure.h"

typedef struct Clusters
{
	Blocks *blocks;
	size_t count;
	/* A row of the blocks' stride for each. */
	f64 *centers;

	/* The centers, and half of their squared norms, in the blocks' dtype. */
	void *rounded;
	void *terms;
	/* Of the rows that have been added to each. */
	f64 *sums;
	f64 *weights;
	/* For the rows of one block. */
	void *scores;
	i32 *nearest;
} Clusters;

bool clusters_start(Blocks *blocks, size_t count, Clusters *clusters);

/* Must follow any change of the centers. It empties the clusters. */
bool clusters_prepare(const Clusters *clusters);
/* Sets `nearest` for a block of at most the blocks' usual rows. */
bool clusters_assign(const Clusters *clusters, const RowBlock *block);
/* Adds the rows to their nearest clusters. Without weights, each is 1. */
void clusters_add(const Clusters *clusters, const RowBlock *block, const f64 *weights);
/* Moves each center that has rows to their mean. Gives the sum of the moves' squares. */
bool clusters_move(const Clusters *clusters, f64 *shift, size_t *empty_count);
void clusters_place(const Clusters *clusters, size_t center, const void *row);

/* Between a row of the blocks and another vector of their stride. */
static inline f64
squared_distance(const Blocks *blocks, const void *row, Vector other)
{
	DistanceKernel kernel = kernel_for(blocks->cx, METRIC_L2, blocks->dtype, other.dtype);
	f64 sum = 0;

	for (size_t done = 0; done < blocks->stride; done += DISTANCE_BLOCK)
		sum += kernel(vector_from((Vector){blocks->dtype, row}, done).data,
					  vector_from(other, done).data, LESSER(DISTANCE_BLOCK, blocks->stride - done))
				   .terms;
	return sum;
}

/* From a row of the block that was last assigned to its nearest center. */
static inline f64
clusters_residual(const Clusters *clusters, const RowBlock *block, size_t row)
{
	const Blocks *blocks = clusters->blocks;

	return squared_distance(
		blocks, block_row(blocks, block->values, row),
		(Vector){DT_f64, clusters->centers + (size_t) clusters->nearest[row] * blocks->stride});
}
