/* k-means, by Lloyd's algorithm over all the rows. */
#include "core/fit/kmeans.h"

#include "core/fit/seeding.h"

/* Rows of greater or much smaller magnitudes are scaled, so that their products stay in range. */
#define SAFE_EXPONENT_F32 44
#define SAFE_EXPONENT_F64 440
#define TINY_EXPONENT (-16)

typedef struct Run
{
	i64 iterations;
	f64 inertia;
} Run;

/* Gives the one factor that all the columns get. */
static f64
scale_into_range(const Blocks *blocks)
{
	int safe = blocks->dtype == DT_f32 ? SAFE_EXPONENT_F32 : SAFE_EXPONENT_F64;
	int exponent = blocks->rows->largest > 0 ? ilogb(blocks->rows->largest) : 0;
	f64 scale = exponent > safe			   ? ldexp(1, safe - exponent)
				: exponent < TINY_EXPONENT ? ldexp(1, LESSER(-exponent, 2 * safe))
										   : 1;

	for (size_t i = 0; i < blocks->rows->width; i++)
	{
		blocks->scale[i] = scale;
		blocks->origin[i] *= scale;
	}
	return scale;
}

/* Sums the rows' squared distances to their centers, and offers each to `farthest` if given. */
static bool
measure_rows_exactly(const Clusters *clusters, Reservoir *farthest, f64 *inertia)
{
	Blocks *blocks = clusters->blocks;

	*inertia = 0;
	TRY(clusters_prepare(clusters));
	for (size_t index = 0; index < blocks->count; index++)
	{
		TRY(blocks_load(blocks, index) && clusters_assign(clusters, &blocks->block));
		for (size_t row = 0; row < blocks->block.rows; row++)
		{
			f64 residual = clusters_residual(clusters, &blocks->block, row);

			*inertia += residual;
			if (farthest != NULL && residual > reservoir_threshold(farthest))
				reservoir_add(farthest, block_row(blocks, blocks->block.values, row), residual, 1);
		}
	}
	return true;
}

/*
 * Moves the centers that have no rows to the rows that are farthest from theirs. That goes on only
 * while it lowers the inertia: with fewer distinct rows than centers, some must stay empty.
 */
static bool
refill_empty(const Clusters *clusters, size_t empty_count, f64 *last_inertia, bool *has_moved)
{
	Context *cx = clusters->blocks->cx;
	int mark = cx->held_count;
	Reservoir farthest;
	size_t *empty = NULL;
	f64 inertia = 0;

	TRY(ALLOCATE(cx, empty, empty_count) &&
		reservoir_start(clusters->blocks, empty_count, &farthest));
	for (size_t i = 0, found = 0; i < clusters->count; i++)
		if (clusters->weights[i] == 0)
			empty[found++] = i;
	TRY(measure_rows_exactly(clusters, &farthest, &inertia));
	*has_moved = farthest.count > 0 && inertia < *last_inertia;
	*last_inertia = inertia;
	for (size_t i = 0; i < farthest.count && *has_moved; i++)
		clusters_place(clusters, empty[i], block_row(clusters->blocks, farthest.rows, i));
	context_release(cx, mark);
	return true;
}

static bool
iterate(const Clusters *clusters, int most_iterations, f64 least_shift, Run *run)
{
	Blocks *blocks = clusters->blocks;
	f64 refilled_at = INFINITY;
	bool is_moving = true;

	for (run->iterations = 0; is_moving && run->iterations < most_iterations;)
	{
		f64 shift = 0;
		size_t empty_count = 0;

		TRY(clusters_prepare(clusters));
		for (size_t index = 0; index < blocks->count; index++)
		{
			TRY(blocks_load(blocks, index) && clusters_assign(clusters, &blocks->block));
			clusters_add(clusters, &blocks->block, NULL);
		}
		TRY(clusters_move(clusters, &shift, &empty_count));
		is_moving = false;
		TRY(empty_count == 0 || refill_empty(clusters, empty_count, &refilled_at, &is_moving));
		is_moving |= shift > least_shift;
		run->iterations++;
		if (blocks->rows->report != NULL)
			blocks->rows->report("fit_kmeans", (int) run->iterations, "squared shift",
								 shift / blocks->scale[0] / blocks->scale[0]);
	}
	return measure_rows_exactly(clusters, NULL, &run->inertia);
}

static bool
restore_centers(const Clusters *clusters, f64 *centers)
{
	const Blocks *blocks = clusters->blocks;
	size_t width = blocks->rows->width;

	for (size_t center = 0; center < clusters->count; center++)
	{
		TRY(context_continue(blocks->cx));
		for (size_t i = 0; i < width; i++)
			centers[center * width + i] =
				(clusters->centers[center * blocks->stride + i] + blocks->origin[i]) /
				blocks->scale[i];
	}
	return true;
}

bool
fit_kmeans(Context *cx, const TrainingRows *rows, const KMeansOptions *options, StoredModel *stored)
{
	Shape shape = {2, {(i32) options->centers, (i32) rows->width}};
	Model model = {.kind = MODEL_KMEANS};
	i64 row_count = (i64) rows->count;
	Blocks blocks;
	Clusters clusters;
	Seeding seeding;
	Run best = {0};
	f64 *centers = NULL;

	if (rows->count < options->centers)
		return FAIL(cx, STATUS_DATA, "fit_kmeans needs at least k = %zu rows, and has %zu",
					options->centers, rows->count);
	TRY(shape_check(cx, &shape, DT_f64) && ALLOCATE(cx, centers, shape_count(&shape)));
	TRY(blocks_start(cx, rows, rows->dtype, options->centers, &blocks));

	f64 scale = scale_into_range(&blocks);

	TRY(blocks_fix_centering(&blocks) && clusters_start(&blocks, options->centers, &clusters));
	TRY(seeding_start(&clusters, options->seed, &seeding));
	for (int start = 0; start < options->starts; start++)
	{
		Run run;

		TRY(seeding_choose(&seeding));
		TRY(iterate(&clusters, options->most_iterations, options->tolerance * seeding.variance,
					&run));
		if (start > 0 && run.inertia >= best.inertia)
			continue;
		best = run;
		TRY(restore_centers(&clusters, centers));
	}
	best.inertia = best.inertia / scale / scale;
	model_set(&model, PART_CENTERS, shape, centers);
	model_set(&model, PART_OBJECTIVE, (Shape){0}, &best.inertia);
	model_set(&model, PART_ROWS, (Shape){0}, &row_count);
	model_set(&model, PART_ITERATIONS, (Shape){0}, &best.iterations);
	return model_write(cx, &model, stored);
}
