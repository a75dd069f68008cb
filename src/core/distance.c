/* Distances between tensors, and between the rows of matrices. */
#include "core/distance.h"

#include "core/ascii.h"

/* Between these, a sum of squares lost nothing to underflow, and two of them can be multiplied. */
#define LEAST_SAFE 0x1p-500
#define GREATEST_SAFE 0x1p500
#define GRID_STEP 64

typedef struct Vector
{
	DType dtype;
	const void *data;
} Vector;

/* What is to be measured, whichever vectors come. */
typedef struct Ruler
{
	Context *cx;
	Metric metric;
	size_t length;
	/* Only float64 has values whose squares leave the safe range. */
	bool may_need_scaling;
} Ruler;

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

static Ruler
ruler_for(Context *cx, Metric metric, size_t length, DType a, DType b)
{
	return (Ruler){cx, metric, length, a == DT_f64 || b == DT_f64};
}

static Vector
vector_from(Vector vector, size_t start)
{
	return (Vector){vector.dtype, (const char *) vector.data + start * dtype_size(vector.dtype)};
}

/* NULL if the pair has none. */
static inline DistanceKernel
kernel_for(const Context *cx, Metric metric, DType a, DType b)
{
	const DistanceKernels *kernels = cx->host->kernels->distances;

	return a == b		 ? kernels->with_same[a][metric]
		   : b == DT_f64 ? kernels->with_f64[a][metric]
						 : NULL;
}

static Vector
widened(const Context *cx, Vector vector, size_t count, f64 *buffer)
{
	if (vector.dtype == DT_f64)
		return vector;
	kernels_cast(cx->host->kernels, buffer, DT_f64, vector.data, vector.dtype, count);
	return (Vector){DT_f64, buffer};
}

static __attribute__((noinline)) bool
sum_blocks(Context *cx, Metric metric, Vector a, Vector b, size_t length, DistanceSums *sums)
{
	f64 buffers[2][DISTANCE_BLOCK];

	*sums = (DistanceSums){0};
	for (size_t done = 0; done < length; done += DISTANCE_BLOCK)
	{
		size_t count = LESSER(DISTANCE_BLOCK, length - done);
		Vector x = vector_from(a, done);
		Vector y = vector_from(b, done);

		TRY(context_continue(cx));
		if (kernel_for(cx, metric, x.dtype, y.dtype) == NULL)
			y = widened(cx, y, count, buffers[1]);
		if (kernel_for(cx, metric, x.dtype, y.dtype) == NULL)
			x = widened(cx, x, count, buffers[0]);

		DistanceSums block = kernel_for(cx, metric, x.dtype, y.dtype)(x.data, y.data, count);

		sums->terms += block.terms;
		sums->squares += block.squares;
	}
	return true;
}

static inline bool
sum_terms(Context *cx, Metric metric, Vector a, Vector b, size_t length, DistanceSums *sums)
{
	DistanceKernel kernel = kernel_for(cx, metric, a.dtype, b.dtype);

	if (kernel == NULL || length > DISTANCE_BLOCK)
		return sum_blocks(cx, metric, a, b, length, sums);
	*sums = kernel(a.data, b.data, length);
	return true;
}

/* What finish() needs to know of the second vector. */
static bool
sum_squares(const Ruler *ruler, Vector vector, f64 *squares)
{
	DistanceSums sums = {0};

	if (ruler->metric == METRIC_COSINE)
		TRY(sum_terms(ruler->cx, METRIC_INNER, vector, vector, ruler->length, &sums));
	*squares = sums.terms;
	return true;
}

static f64
cosine_distance(f64 inner, f64 a_squares, f64 b_squares)
{
	f64 cosine = inner / sqrt(a_squares * b_squares);

	return cosine > 1 ? 0 : cosine < -1 ? 2 : 1 - cosine;
}

/* The two numbers at position `i` whose squares are summed. */
static void
read_pair(Metric metric, Vector a, Vector b, size_t i, f64 *pair)
{
	f64 x = (f64) element_value(a.dtype, a.data, i);
	f64 y = (f64) element_value(b.dtype, b.data, i);

	pair[0] = metric == METRIC_L2 ? x - y : x;
	pair[1] = metric == METRIC_L2 ? 0 : y;
}

/* The slow way, with each vector scaled by a power of two that brings its largest element near 1.
 */
static __attribute__((noinline)) bool
measure_scaled(const Ruler *ruler, Vector a, Vector b, f64 *distance)
{
	f64 pair[2];
	f64 largest[2] = {0};
	f64 squares[2] = {0};
	int exponents[2] = {0};
	f64 inner = 0;

	for (size_t i = 0; i < ruler->length; i++)
	{
		TRY(context_continue_at(ruler->cx, i));
		read_pair(ruler->metric, a, b, i, pair);
		for (int side = 0; side < 2; side++)
			largest[side] = GREATER(fabs(pair[side]), largest[side]);
	}
	/* Scaling does nothing for zeros or an infinity, so the first answer stands. */
	if (largest[0] == 0 || isinf(largest[0]) || isinf(largest[1]))
		return true;
	for (int side = 0; side < 2; side++)
		(void) frexp(largest[side], &exponents[side]);
	for (size_t i = 0; i < ruler->length; i++)
	{
		TRY(context_continue_at(ruler->cx, i));
		read_pair(ruler->metric, a, b, i, pair);
		for (int side = 0; side < 2; side++)
		{
			pair[side] = ldexp(pair[side], -exponents[side]);
			squares[side] += pair[side] * pair[side];
		}
		inner += pair[0] * pair[1];
	}
	*distance = ruler->metric == METRIC_L2 ? ldexp(sqrt(squares[0]), exponents[0])
										   : cosine_distance(inner, squares[0], squares[1]);
	return true;
}

static bool
needs_scaling(f64 squares)
{
	return squares < LEAST_SAFE || squares > GREATEST_SAFE;
}

/* Turns sums into a distance. False if measure_scaled() has to correct it. */
static inline bool
finish(const Ruler *ruler, f64 terms, f64 a_squares, f64 b_squares, f64 *distance)
{
	bool unsafe = false;

	*distance = terms;
	if (ruler->metric == METRIC_L2)
	{
		*distance = sqrt(terms);
		unsafe = needs_scaling(terms);
	}
	else if (ruler->metric == METRIC_COSINE)
	{
		*distance =
			a_squares == 0 || b_squares == 0 ? NAN : cosine_distance(terms, a_squares, b_squares);
		unsafe = needs_scaling(a_squares) || needs_scaling(b_squares);
	}
	return !(unsafe && ruler->may_need_scaling);
}

/* Two vectors of one 8-bit dtype are faster as they are. Otherwise, a query is best in float64. */
static bool
gains_by_widening(DType query, DType other)
{
	return query != DT_f64 && (query != other || (query != DT_i8 && query != DT_u8));
}

bool
distance_between(Context *cx, Metric metric, const Operand *a, const Operand *b,
				 KnownSquares *known, f64 *distance)
{
	if (!shape_equal(&a->tensor.shape, &b->tensor.shape))
		return FAIL(cx, STATUS_DATA, "cannot measure between tensors of shapes %s and %s",
					shape_text(&a->tensor.shape).text, shape_text(&b->tensor.shape).text);

	/* The query is the operand that repeats or, failing that, the one in float64. */
	bool swapped = b->memo == NULL && (a->memo != NULL || a->tensor.dtype == DT_f64);
	const Operand *query = swapped ? a : b;
	const Tensor *other = swapped ? &b->tensor : &a->tensor;
	Vector vector = {query->tensor.dtype, query->tensor.data};
	Ruler ruler = ruler_for(cx, metric, other->count, other->dtype, vector.dtype);
	u64 identity = query->memo != NULL ? query->memo->identity : 0;

	/* A long query would only be more to fetch from memory. */
	if (other->count <= DISTANCE_BLOCK && gains_by_widening(vector.dtype, other->dtype) &&
		operand_can_remember(query, DT_f64))
	{
		TRY(operand_converted(cx, query, DT_f64, &vector.data));
		vector.dtype = DT_f64;
	}
	if (identity == 0 || identity != known->identity)
	{
		TRY(sum_squares(&ruler, vector, &known->squares));
		known->identity = identity;
	}

	Vector row = {other->dtype, other->data};
	DistanceSums sums;

	TRY(sum_terms(cx, metric, row, vector, ruler.length, &sums));
	return finish(&ruler, sums.terms, sums.squares, known->squares, distance) ||
		   measure_scaled(&ruler, row, vector, distance);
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
		if (!finish(&ruler, sums[i].terms, sums[i].squares, grid->query_squares, &distances[i]))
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
