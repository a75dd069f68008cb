/*
 * The nearest of some centers to each of many rows.
 *
 * A float32 product of the rows with the centers suggests one center for each row. That center is
 * measured exactly, and so is any other that the screen cannot show to be farther. So no answer
 * depends on the product. In the words of screen.h, each row is a query, and the centers are rows.
 */
#include "core/ops/distance/nearest.h"

#include "core/ops/distance/pairwise.h"
#include "core/ops/distance/screen.h"
#include "kernels/cache_line.h"
#include "kernels/products.h"

/*
 * It is quicker to measure every pair with fewer centers, or with fewer rows to prepare them for.
 */
#define FEWEST_CENTERS 5
#define FEWEST_ROWS 8
/* Larger centers are not copied. */
#define MAX_PACKED_ELEMENTS ((size_t) 1 << 27)

/* A group of centers is a whole number of panels at every level. */
#define GROUP_CENTERS ((size_t) 64)
/* A block of rows is a whole number of the product kernel's tiles, and stays in the L2 cache. */
#define ROW_UNIT ((size_t) 6)
#define MAX_BLOCK_ROWS (16 * ROW_UNIT)
#define BLOCK_ELEMENTS ((size_t) 1 << 16)
#define MAX_PRODUCTS ((size_t) 1 << 20)

/* Sets this conversion of an operand apart from those that products keep. */
#define PACKED_CENTERS ((u64) 1 << 63)

typedef struct Nearest
{
	i64 position;
	f64 distance;
} Nearest;

typedef struct CenterSearch
{
	Measurement measurement;
	const Tensor *centers;
	size_t center_count;

	/* The centers as the screen sees them. All three lie in one block, in this order. */
	f32 *panels;
	Screen screen;
	f32 *terms;
} CenterSearch;

/* The order of argmin. */
static inline bool
is_nearer(Nearest a, Nearest b)
{
	if (isnan(a.distance) != isnan(b.distance))
		return isnan(a.distance);
	return a.distance < b.distance || (!(a.distance > b.distance) && a.position < b.position);
}

static bool
measure_every_center(const CenterSearch *search, Vector row, Nearest *nearest)
{
	const Measurement *measurement = &search->measurement;
	f64 buffer[DISTANCE_BLOCK] __attribute__((aligned(CACHE_LINE)));
	f64 measured[ROWS_PER_STEP];
	f64 squares = 0;

	row = query_for_rows(measurement, row, search->centers->dtype, buffer);
	TRY(sum_squares(measurement, row, &squares));
	*nearest = (Nearest){0, INFINITY};
	for (size_t first = 0; first < search->center_count; first += ROWS_PER_STEP)
	{
		size_t count = LESSER(ROWS_PER_STEP, search->center_count - first);

		TRY(measure_rows(measurement, row_of(search->centers, first), count, row, squares,
						 measured));
		for (size_t i = 0; i < count; i++)
		{
			Nearest other = {(i64) (first + i), as_distance(measurement->metric, measured[i])};

			if (!(other.distance >= nearest->distance) && is_nearer(other, *nearest))
				*nearest = other;
		}
	}
	return true;
}

static inline bool
measure_center(const CenterSearch *search, Vector row, f64 squares, size_t center, Nearest *out)
{
	f64 measured = 0;

	ASSERT(center < search->center_count);
	TRY(measure_pair(&search->measurement, row_of(search->centers, center), row, squares,
					 &measured));
	*out = (Nearest){(i64) center, as_distance(search->measurement.metric, measured)};
	return true;
}

/* `products` are those of the row's point with each center's, and `term` is the row's. */
static bool
measure_candidates(const CenterSearch *search, Vector row, const f32 *products, f32 term,
				   Nearest *nearest)
{
	const Measurement *measurement = &search->measurement;
	const ScreeningKernels *kernels = measurement->cx->host->kernels->distances->screening;
	size_t count = search->center_count;
	size_t likeliest = kernels->best_candidate(products, search->terms,
											   measurement->metric == METRIC_INNER ? 0 : 1, count);
	f64 squares = 0;

	TRY(sum_squares(measurement, row, &squares));
	TRY(measure_center(search, row, squares, likeliest, nearest));

	Bound bound = screen_bound_of_term(&search->screen, term, nearest->distance);

	for (size_t i = 0; (i = kernels->next_candidate(products, search->terms, bound.weight,
													bound.offset, i, count)) < count;
		 i++)
	{
		Nearest other;

		if (i == likeliest)
			continue;
		TRY(context_continue(measurement->cx) && measure_center(search, row, squares, i, &other));
		if (is_nearer(other, *nearest))
			*nearest = other;
	}
	return true;
}

static size_t
panel_elements(const CenterSearch *search)
{
	size_t panel = search->measurement.cx->host->kernels->products->panel_bytes / sizeof(f32);

	ASSERT(GROUP_CENTERS % panel == 0);
	return (search->center_count + panel - 1) / panel * panel * search->measurement.length;
}

static void
point_into(CenterSearch *search, const void *packed)
{
	const Measurement *measurement = &search->measurement;

	search->panels = (f32 *) packed;
	search->screen = (Screen){.metric = measurement->metric,
							  .length = measurement->length,
							  .center = (f64 *) (search->panels + panel_elements(search))};
	search->terms = (f32 *) (search->screen.center + measurement->length);
}

static bool
pack_centers(Context *cx, const void *job, void *packed)
{
	CenterSearch search = *(const CenterSearch *) job;
	size_t length = search.measurement.length;
	f32 *points = NULL;

	point_into(&search, packed);
	TRY(screen_choose_center(cx, search.centers, &search.screen));
	TRY(ALLOCATE(cx, points, LESSER(GROUP_CENTERS, search.center_count) * length));
	for (size_t first = 0; first < search.center_count; first += GROUP_CENTERS)
	{
		size_t count = LESSER(GROUP_CENTERS, search.center_count - first);

		TRY(context_continue(cx) && screen_rows(cx, &search.screen, row_of(search.centers, first),
												count, points, search.terms + first));
		cx->host->kernels->products->pack[DT_f32](search.panels + first * length,
												  &(Weights){points, true, length}, count, length);
	}
	context_drop(cx, points);
	return true;
}

/* Finds or makes the packed centers. It leaves `panels` NULL if a product would not pay. */
static bool
prepare_centers(Context *cx, CenterSearch *search, CachedOperand *cached, size_t rows)
{
	const Kernels *kernels = cx->host->kernels;
	Metric metric = search->measurement.metric;
	size_t length = search->measurement.length;

	if (!screen_suits(metric, length) || !kernels->distances->screening->has_fast_product ||
		search->center_count < FEWEST_CENTERS || panel_elements(search) > MAX_PACKED_ELEMENTS)
		return true;

	size_t bytes =
		(panel_elements(search) + search->center_count) * sizeof(f32) + length * sizeof(f64);
	/* A view may give the same data another shape. */
	u64 layout = PACKED_CENTERS | length << 24 | kernels->products->panel_bytes << 8 | metric;
	const void *packed = conversion_find(cached, DT_f32, layout);

	if (packed == NULL)
		TRY(conversion_add(cx, cached, DT_f32, layout, bytes, pack_centers, search, &packed));
	if (packed == NULL && rows >= FEWEST_ROWS)
	{
		void *block = context_allocate(cx, CACHE_LINE + bytes);

		TRY(block != NULL && pack_centers(cx, search, line_start(block)));
		packed = line_start(block);
	}
	if (packed != NULL)
		point_into(search, packed);
	return true;
}

/* products[row][center] */
static bool
multiply_points(Context *cx, const CenterSearch *search, const f32 *points, size_t rows,
				f32 *products)
{
	size_t length = search->measurement.length;
	size_t step = GREATER(BLOCK_ELEMENTS / length / GROUP_CENTERS, 1) * GROUP_CENTERS;

	for (size_t first = 0; first < search->center_count; first += step)
	{
		TRY(context_continue(cx));
		cx->host->kernels->products->chain_packed[DT_f32](
			&(ProductBlock){rows, LESSER(step, search->center_count - first), length, points,
							length, products + first, search->center_count},
			search->panels + first * length);
	}
	return true;
}

static size_t
rows_per_block(const CenterSearch *search)
{
	size_t rows = LESSER(BLOCK_ELEMENTS / GREATER(search->measurement.length, 1),
						 MAX_PRODUCTS / search->center_count);

	return rows < ROW_UNIT ? GREATER(rows, 1) : LESSER(rows / ROW_UNIT * ROW_UNIT, MAX_BLOCK_ROWS);
}

/* `scratch` has room for the points and the products of the rows, if the centers are packed. */
static bool
search_block(Context *cx, const CenterSearch *search, Vector rows, size_t count, f32 *scratch,
			 Nearest *nearest)
{
	size_t length = search->measurement.length;

	ASSERT(count <= MAX_BLOCK_ROWS);
	if (search->panels == NULL)
	{
		for (size_t i = 0; i < count; i++)
			TRY(measure_every_center(search, vector_from(rows, i * length), &nearest[i]));
		return true;
	}

	f32 *points = line_start(scratch);
	f32 *products = points + count * length;
	f32 terms[MAX_BLOCK_ROWS];

	TRY(screen_rows(cx, &search->screen, rows, count, points, terms));
	TRY(multiply_points(cx, search, points, count, products));
	for (size_t i = 0; i < count; i++)
		TRY(measure_candidates(search, vector_from(rows, i * length),
							   products + i * search->center_count, terms[i], &nearest[i]));
	return true;
}

bool
nearest_centers(Context *cx, Metric metric, const Operand *centers, Vector rows, size_t count,
				i64 *positions, f64 *distances)
{
	const Tensor *matrix = &centers->tensor;

	ASSERT((matrix->shape.rank == 1 || matrix->shape.rank == 2) && row_count_of(matrix) > 0);
	ASSERT(!centers->is_batched && !centers->is_transposed);

	size_t length = (size_t) matrix->shape.lengths[matrix->shape.rank - 1];
	CenterSearch search = {.measurement =
							   measurement_for(cx, metric, length, rows.dtype, matrix->dtype),
						   .centers = matrix,
						   .center_count = row_count_of(matrix)};
	size_t block_rows = LESSER(rows_per_block(&search), count);
	int mark = cx->held_count;
	f32 *scratch = NULL;

	TRY(prepare_centers(cx, &search, centers->cached, count));
	TRY(search.panels == NULL ||
		ALLOCATE(cx, scratch, CACHE_LINE + block_rows * (length + search.center_count)));
	for (size_t first = 0; first < count; first += block_rows)
	{
		size_t block = LESSER(block_rows, count - first);
		Nearest nearest[MAX_BLOCK_ROWS];

		TRY(search_block(cx, &search, vector_from(rows, first * length), block, scratch, nearest));
		for (size_t i = 0; i < block; i++)
		{
			positions[first + i] = nearest[i].position;
			if (distances != NULL)
				distances[first + i] = nearest[i].distance;
		}
	}
	context_release(cx, mark);
	return true;
}
