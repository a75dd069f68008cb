/*
 * One iteration of Lloyd's algorithm.
 *
 * A row's nearest center is the one with the greatest x·c - |c|²/2, from one matrix product for
 * each block. As in scikit-learn, that is in the rows' own precision, about a common origin. The
 * means are summed in float64.
 */
#include "core/fit/clusters.h"

#include "core/base/convert.h"
#include "core/fit/cholesky.h"

bool
clusters_start(Blocks *blocks, size_t count, Clusters *clusters)
{
	Context *cx = blocks->cx;
	size_t size = dtype_size(blocks->dtype);
	char *scores = NULL;

	*clusters = (Clusters){.blocks = blocks, .count = count};
	TRY(ALLOCATE(cx, clusters->centers, count * blocks->stride) &&
		ALLOCATE(cx, clusters->sums, count * blocks->stride) &&
		ALLOCATE(cx, clusters->weights, count));
	TRY(ALLOCATE(cx, clusters->nearest, blocks->block_rows + NEAREST_OVERRUN) &&
		ALLOCATE_ZEROS(cx, scores, (count * blocks->block_rows + NEAREST_OVERRUN) * size));
	clusters->scores = scores;
	return (clusters->rounded = context_allocate(cx, count * blocks->stride * size)) != NULL &&
		   (clusters->terms = context_allocate(cx, count * size)) != NULL;
}

bool
clusters_prepare(const Clusters *clusters)
{
	const Blocks *blocks = clusters->blocks;
	Context *cx = blocks->cx;
	size_t stride = blocks->stride;
	f64 *terms = clusters->weights;

	for (size_t i = 0; i < clusters->count; i++)
	{
		const f64 *center = clusters->centers + i * stride;

		TRY(context_continue(cx));
		terms[i] = inner_product(cx, center, center, stride) / 2;
	}
	TRY(convert_elements(cx, clusters->terms, blocks->dtype, terms, DT_f64, clusters->count,
						 CAST_ROUND));
	TRY(convert_elements(cx, clusters->rounded, blocks->dtype, clusters->centers, DT_f64,
						 clusters->count * stride, CAST_ROUND));
	return context_clear(cx, clusters->weights, clusters->count * sizeof(f64)) &&
		   context_clear(cx, clusters->sums, clusters->count * stride * sizeof(f64));
}

bool
clusters_assign(const Clusters *clusters, const RowBlock *block)
{
	const Blocks *blocks = clusters->blocks;

	ASSERT(block->rows <= blocks->block_rows);
	TRY(block_score(blocks, block, clusters->rounded, clusters->count, clusters->scores));
	fitting_kernels(blocks->cx)
		->nearest[blocks->dtype](clusters->nearest, clusters->scores, clusters->terms,
								 clusters->count, block->rows);
	return context_continue(blocks->cx);
}

void
clusters_add(const Clusters *clusters, const RowBlock *block, const f64 *weights)
{
	const Blocks *blocks = clusters->blocks;

	fitting_kernels(blocks->cx)
		->add_rows[blocks->dtype](clusters->sums, block->values, blocks->stride, clusters->nearest,
								  weights, block->rows);
	for (size_t row = 0; row < block->rows; row++)
		clusters->weights[clusters->nearest[row]] += weights != NULL ? weights[row] : 1;
}

bool
clusters_move(const Clusters *clusters, f64 *shift, size_t *empty_count)
{
	size_t stride = clusters->blocks->stride;

	*shift = 0;
	*empty_count = 0;
	for (size_t i = 0; i < clusters->count; i++)
	{
		TRY(context_continue(clusters->blocks->cx));
		*empty_count += clusters->weights[i] == 0;
		for (size_t at = i * stride; at < (i + 1) * stride && clusters->weights[i] > 0; at++)
		{
			f64 mean = clusters->sums[at] / clusters->weights[i];

			*shift += (mean - clusters->centers[at]) * (mean - clusters->centers[at]);
			clusters->centers[at] = mean;
		}
	}
	return true;
}

void
clusters_place(const Clusters *clusters, size_t center, const void *row)
{
	const Blocks *blocks = clusters->blocks;

	kernels_cast(blocks->cx->host->kernels, clusters->centers + center * blocks->stride, DT_f64,
				 row, blocks->dtype, blocks->stride);
}
