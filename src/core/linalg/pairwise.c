/* Distances between the rows of matrices. */
#include "core/linalg/pairwise.h"

#include "core/base/ascii.h"
#include "core/linalg/ruler.h"

#define GRID_STEP 64

bool
metric_parse(Context *cx, const char *name, size_t length, Metric *metric)
{
	*metric = is_word(name, length, "l2")		? METRIC_L2
			  : is_word(name, length, "l1")		? METRIC_L1
			  : is_word(name, length, "cosine") ? METRIC_COSINE
												: METRIC_COUNT;
	if (*metric != METRIC_COUNT)
		return true;
	error_set(cx, STATUS_PARAMETER, "unknown metric \"%s\"", excerpt(name, length).text);
	return FAIL_HINT(cx, "The metrics are l2, l1 and cosine.");
}

/* Each row of `queries` against each row of `others`. */
typedef struct Grid
{
	Ruler ruler;
	const Tensor *queries;
	const Tensor *others;
	size_t query_count;
	size_t other_count;
	/* The row of `queries` at hand. */
	Vector query;
	f64 query_squares;
	f64 buffer[DISTANCE_BLOCK] __attribute__((aligned(64)));
} Grid;

static bool
grid_start(Context *cx, Metric metric, const Tensor *queries, const Tensor *others, Grid *grid)
{
	const Shape *a = &queries->shape;
	const Shape *b = &others->shape;

	if (a->rank < 1 || a->rank > 2 || b->rank < 1 || b->rank > 2 ||
		a->lengths[a->rank - 1] != b->lengths[b->rank - 1])
	{
		error_set(cx, STATUS_DATA, "cannot compare the rows of shapes %s and %s",
				  shape_text(a).text, shape_text(b).text);
		return FAIL_DETAIL(cx, "Each must be a matrix or a vector, with rows of one length.");
	}
	grid->ruler =
		ruler_for(cx, metric, (size_t) a->lengths[a->rank - 1], queries->dtype, others->dtype);
	grid->queries = queries;
	grid->others = others;
	grid->query_count = shape_span(a, 0, a->rank - 1);
	grid->other_count = shape_span(b, 0, b->rank - 1);
	return true;
}

static bool
grid_take_query(Grid *grid, size_t row)
{
	const Ruler *ruler = &grid->ruler;

	grid->query = (Vector){grid->queries->dtype, tensor_at(grid->queries, row * ruler->length)};
	if (ruler->length <= DISTANCE_BLOCK &&
		gains_by_widening(grid->queries->dtype, grid->others->dtype))
		grid->query = widened(ruler->cx, grid->query, ruler->length, grid->buffer);
	return context_continue(ruler->cx) && sum_squares(ruler, grid->query, &grid->query_squares);
}

/* Up to GRID_STEP rows of `others`. Their sums come first, so the processor can overlap them. */
static bool
grid_measure(const Grid *grid, size_t first, size_t count, f64 *distances)
{
	const Ruler ruler = grid->ruler;
	const Vector query = grid->query;
	const Vector rows = {grid->others->dtype, tensor_at(grid->others, first * ruler.length)};
	DistanceSums sums[GRID_STEP];

	TRY(context_continue(ruler.cx));
	for (size_t i = 0; i < count; i++)
		TRY(sum_terms(ruler.cx, ruler.metric, vector_from(rows, i * ruler.length), query,
					  ruler.length, &sums[i]));
	for (size_t i = 0; i < count; i++)
		if (!finish_distance(&ruler, sums[i].terms, sums[i].squares, grid->query_squares,
							 &distances[i]))
			TRY(measure_scaled(&grid->ruler, vector_from(rows, i * ruler.length), query,
							   &distances[i]));
	return true;
}

bool
distance_pairwise(Context *cx, Metric metric, const Tensor *a, const Tensor *b, Tensor *result)
{
	Grid grid;
	Shape shape = {0};

	TRY(grid_start(cx, metric, a, b, &grid));
	if (a->shape.rank == 2)
		shape.lengths[shape.rank++] = a->shape.lengths[0];
	if (b->shape.rank == 2)
		shape.lengths[shape.rank++] = b->shape.lengths[0];
	TRY(tensor_new(cx, DT_f64, &shape, result));

	f64 *out = result->data;

	for (size_t i = 0; i < grid.query_count; i++)
	{
		TRY(grid_take_query(&grid, i));
		for (size_t j = 0; j < grid.other_count; j += GRID_STEP)
			TRY(grid_measure(&grid, j, LESSER(GRID_STEP, grid.other_count - j), out + j));
		out += grid.other_count;
	}
	return true;
}

bool
distance_maxsim(Context *cx, const Tensor *query, const Tensor *document, f64 *score)
{
	Grid grid;

	TRY(grid_start(cx, METRIC_INNER, query, document, &grid));
	if (grid.other_count == 0)
		return FAIL(cx, STATUS_DATA, "a document of shape %s has no row to match",
					shape_text(&document->shape).text);
	*score = 0;
	for (size_t i = 0; i < grid.query_count; i++)
	{
		f64 best = -INFINITY;

		TRY(grid_take_query(&grid, i));
		for (size_t j = 0; j < grid.other_count; j += GRID_STEP)
		{
			size_t count = LESSER(GRID_STEP, grid.other_count - j);
			f64 inner[GRID_STEP];

			TRY(grid_measure(&grid, j, count, inner));
			for (size_t k = 0; k < count; k++)
				if (inner[k] > best || __builtin_isnan(inner[k]))
					best = inner[k];
		}
		*score += best;
	}
	return true;
}
