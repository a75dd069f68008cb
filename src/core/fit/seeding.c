/*
 * Choosing the centers that a k-means starts from.
 *
 * k-means++ takes a pass for each center, so it runs on a sample in memory. A uniform sample would
 * miss small and distant clusters. So rows are drawn by their squared distance from rough centers
 * too, and weighted to make up for that (Duffield, Lund and Thorup's priority sampling).
 *
 * One run of k-means++ often ends several percent above another. A run on the sample is cheap, so
 * there are several, and the best one counts.
 */
#include "core/fit/seeding.h"

#include "core/base/splitmix.h"

#define SAMPLE_BYTES ((size_t) 3 << 19)
#define MOST_SAMPLE_ROWS ((size_t) 4096)
#define SAMPLE_ROWS_PER_CENTER 8
/* With more centers, the runs differ less and cost more. */
#define MOST_RUNS 8
#define FEWEST_RUNS 2
#define CENTERS_OVER_RUNS 256
#define SAMPLE_ITERATIONS 20
#define SAMPLE_TOLERANCE 1e-4

/* In (0, 1]. */
static f64
next_uniform(Seeding *seeding)
{
	return (f64) ((splitmix_next(&seeding->random) >> 11) + 1) * 0x1p-53;
}

static const void *
sample_row(const Seeding *seeding, size_t row)
{
	return block_row(seeding->sample.blocks, seeding->sample.rows, row);
}

/* Prepares to draw rows by their weight times their distance, or by weight alone. */
static void
set_chances(const Seeding *seeding, const f64 *distances)
{
	f64 sum = 0;

	for (size_t row = 0; row < seeding->sample.count; row++)
		seeding->running_sums[row] = sum +=
			seeding->sample.weights[row] * (distances != NULL ? distances[row] : 1);
}

static size_t
draw_row(Seeding *seeding)
{
	size_t low = 0;
	size_t high = seeding->sample.count - 1;
	f64 target = next_uniform(seeding) * seeding->running_sums[high];

	while (low < high)
	{
		size_t middle = (low + high) / 2;

		if (seeding->running_sums[middle] < target)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The distances if `candidate` became a seed too, and their weighted sum. */
static bool
try_seed(const Seeding *seeding, size_t candidate, const f64 *before, f64 *after, f64 *potential)
{
	const Blocks *blocks = seeding->sample.blocks;
	Vector seed = {blocks->dtype, sample_row(seeding, candidate)};

	*potential = 0;
	for (size_t row = 0; row < seeding->sample.count; row++)
	{
		f64 distance = squared_distance(blocks, sample_row(seeding, row), seed);

		after[row] = before != NULL && before[row] < distance ? before[row] : distance;
		*potential += seeding->sample.weights[row] * after[row];
		TRY(row % 256 != 0 || context_continue(blocks->cx));
	}
	return true;
}

static void
swap_distances(Seeding *seeding, int a, int b)
{
	f64 *kept = seeding->distances[a];

	seeding->distances[a] = seeding->distances[b];
	seeding->distances[b] = kept;
}

/* Greedy k-means++: each seed is the best of some rows that were drawn by their distances. */
static bool
place_seeds(Seeding *seeding, int trials, f64 *potential)
{
	for (size_t center = 0; center < seeding->clusters->count; center++)
	{
		const f64 *before = center > 0 ? seeding->distances[0] : NULL;
		size_t best = 0;

		set_chances(seeding, before);
		for (int trial = 0; trial < (center > 0 ? trials : 1); trial++)
		{
			size_t candidate = draw_row(seeding);
			f64 own = 0;

			TRY(try_seed(seeding, candidate, before, seeding->distances[2], &own));
			if (trial > 0 && own >= *potential)
				continue;
			*potential = own;
			best = candidate;
			swap_distances(seeding, 1, 2);
		}
		swap_distances(seeding, 0, 1);
		clusters_place(seeding->clusters, center, sample_row(seeding, best));
	}
	return true;
}

/* Adds the sample to the clusters. Unless it is NULL, `inertia` gets its weighted residuals. */
static bool
assign_sample(const Seeding *seeding, f64 *inertia)
{
	const Clusters *clusters = seeding->clusters;
	size_t step = clusters->blocks->block_rows;

	TRY(clusters_prepare(clusters));
	for (size_t first = 0; first < seeding->sample.count; first += step)
	{
		RowBlock block = {.rows = LESSER(step, seeding->sample.count - first),
						  .values = sample_row(seeding, first)};
		const f64 *weights = seeding->sample.weights + first;

		TRY(clusters_assign(clusters, &block));
		clusters_add(clusters, &block, weights);
		for (size_t row = 0; row < block.rows && inertia != NULL; row++)
			*inertia += weights[row] * clusters_residual(clusters, &block, row);
	}
	return true;
}

static bool
run_on_sample(Seeding *seeding, f64 *inertia)
{
	f64 shift = INFINITY;
	size_t empty_count = 0;

	TRY(place_seeds(seeding, 2 + (int) (2 * log((f64) seeding->clusters->count)), inertia));
	for (int i = 0; i < SAMPLE_ITERATIONS && shift > SAMPLE_TOLERANCE * seeding->variance; i++)
		TRY(assign_sample(seeding, NULL) && clusters_move(seeding->clusters, &shift, &empty_count));
	*inertia = 0;
	return assign_sample(seeding, inertia);
}

bool
seeding_choose(Seeding *seeding)
{
	const Clusters *clusters = seeding->clusters;
	Context *cx = clusters->blocks->cx;
	size_t bytes = clusters->count * clusters->blocks->stride * sizeof(f64);
	size_t runs = GREATER(LESSER(CENTERS_OVER_RUNS / clusters->count, MOST_RUNS), FEWEST_RUNS);
	f64 least = INFINITY;

	for (size_t run = 0; run < runs && least > 0; run++)
	{
		f64 inertia = 0;

		TRY(run_on_sample(seeding, &inertia));
		if (run > 0 && inertia >= least)
			continue;
		least = inertia;
		TRY(context_copy(cx, seeding->best_centers, clusters->centers, bytes));
	}
	return context_copy(cx, clusters->centers, seeding->best_centers, bytes);
}

/* Fills the sample with the same number of rows from each of some blocks; all, if they fit. */
static bool
take_spread_rows(Seeding *seeding)
{
	Blocks *blocks = seeding->clusters->blocks;
	Reservoir *sample = &seeding->sample;
	size_t visits = LESSER(blocks->count, GREATER(64, 2 * sample->capacity / blocks->block_rows));
	bool takes_all = sample->capacity == blocks->rows->count;

	for (size_t visit = 0; visit < visits; visit++)
	{
		TRY(blocks_load(blocks, visit * blocks->count / visits));
		for (size_t row = 0; row < blocks->block.rows; row++)
		{
			f64 priority = takes_all ? 1 : next_uniform(seeding);

			if (priority > reservoir_threshold(sample))
				reservoir_add(sample, block_row(blocks, blocks->block.values, row), priority, 1);
		}
	}
	return true;
}

/*
 * `typical` is the mean squared distance of a row from the rough centers. A row's chance has three
 * parts: one for every row, its own distance, and its share of one for its cluster. Without the
 * last, an outlier that is itself a rough center would seldom be drawn.
 */
static bool
draw_by_distance(Seeding *seeding, f64 typical)
{
	const Clusters *clusters = seeding->clusters;
	Blocks *blocks = clusters->blocks;
	Reservoir *sample = &seeding->sample;
	f64 rows = (f64) blocks->rows->count;
	f64 *sizes = NULL;

	TRY(ALLOCATE(blocks->cx, sizes, clusters->count) && assign_sample(seeding, NULL));
	/* The row that is a center says nothing of its cluster's size. */
	for (size_t i = 0; i < clusters->count; i++)
		sizes[i] = (clusters->weights[i] - 1) * rows / (f64) sample->count;
	sample->count = 0;
	TRY(clusters_prepare(clusters));
	for (size_t index = 0; index < blocks->count; index++)
	{
		TRY(blocks_load(blocks, index) && clusters_assign(clusters, &blocks->block));
		for (size_t row = 0; row < blocks->block.rows; row++)
		{
			i32 cluster = clusters->nearest[row];
			f64 seen = ++clusters->weights[cluster];
			f64 share = rows / (f64) clusters->count / GREATER(sizes[cluster], seen);
			f64 chance = typical * (1 + share) + clusters_residual(clusters, &blocks->block, row);
			f64 priority = chance / next_uniform(seeding);

			if (priority > reservoir_threshold(sample))
				reservoir_add(sample, block_row(blocks, blocks->block.values, row), priority,
							  chance);
		}
	}
	for (size_t row = 0; row < sample->count; row++)
		sample->weights[row] = fmax(1, reservoir_threshold(sample) / sample->weights[row]);
	return true;
}

static bool
measure_variance(Seeding *seeding)
{
	const Blocks *blocks = seeding->clusters->blocks;
	const Reservoir *sample = &seeding->sample;
	f64 *mean = memset(seeding->best_centers, 0, blocks->stride * sizeof(f64));
	f64 total_weight = 0;
	f64 sum = 0;

	for (size_t row = 0; row < sample->count; row++)
		total_weight += sample->weights[row];
	for (size_t row = 0; row < sample->count; row++)
	{
		TRY(context_continue(blocks->cx));
		fitting_kernels(blocks->cx)
			->add_rows[blocks->dtype](mean, sample_row(seeding, row), blocks->stride, &(i32){0},
									  &(f64){sample->weights[row] / total_weight}, 1);
	}
	for (size_t row = 0; row < sample->count; row++)
	{
		TRY(context_continue(blocks->cx));
		sum += sample->weights[row] *
			   squared_distance(blocks, sample_row(seeding, row), (Vector){DT_f64, mean});
	}
	seeding->variance = sum / total_weight / (f64) blocks->rows->width;
	return true;
}

bool
seeding_start(Clusters *clusters, u64 seed, Seeding *seeding)
{
	const Blocks *blocks = clusters->blocks;
	Context *cx = blocks->cx;
	size_t fitting = SAMPLE_BYTES / (blocks->stride * dtype_size(blocks->dtype));
	size_t rows =
		LESSER(GREATER(LESSER(fitting, MOST_SAMPLE_ROWS), SAMPLE_ROWS_PER_CENTER * clusters->count),
			   blocks->rows->count);
	f64 potential = 0;

	*seeding = (Seeding){.clusters = clusters, .random = seed};
	TRY(reservoir_start(blocks, rows, &seeding->sample));
	for (int i = 0; i < COUNT_OF(seeding->distances); i++)
		TRY(ALLOCATE(cx, seeding->distances[i], rows));
	TRY(ALLOCATE(cx, seeding->running_sums, rows) &&
		ALLOCATE(cx, seeding->best_centers, clusters->count * blocks->stride));
	TRY(take_spread_rows(seeding));
	if (rows < blocks->rows->count)
		TRY(place_seeds(seeding, 2, &potential) &&
			draw_by_distance(seeding, fmax(potential / (f64) seeding->sample.count, 0x1p-900)));
	return measure_variance(seeding);
}
