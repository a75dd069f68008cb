/* Distances between the rows of matrices. */
#include "core/linalg/pairwise.h"

#include "core/base/ascii.h"
#include "core/linalg/measure.h"

#define ROWS_PER_STEP 64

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
typedef struct RowPairs
{
	Measurement measurement;
	const Tensor *queries;
	const Tensor *others;
	size_t query_count;
	size_t other_count;
	/* The row of `queries` at hand. */
	Vector query;
	f64 query_squares;
	f64 buffer[DISTANCE_BLOCK] __attribute__((aligned(64)));
} RowPairs;

static bool
pairs_start(Context *cx, Metric metric, const Tensor *queries, const Tensor *others,
			RowPairs *pairs)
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
	pairs->measurement = measurement_for(cx, metric, (size_t) a->lengths[a->rank - 1],
										 queries->dtype, others->dtype);
	pairs->queries = queries;
	pairs->others = others;
	pairs->query_count = shape_span(a, 0, a->rank - 1);
	pairs->other_count = shape_span(b, 0, b->rank - 1);
	return true;
}

static bool
pairs_take_query(RowPairs *pairs, size_t row)
{
	const Measurement *measurement = &pairs->measurement;

	pairs->query =
		(Vector){pairs->queries->dtype, tensor_at(pairs->queries, row * measurement->length)};
	if (measurement->length <= DISTANCE_BLOCK &&
		gains_by_widening(pairs->queries->dtype, pairs->others->dtype))
		pairs->query = widened(measurement->cx, pairs->query, measurement->length, pairs->buffer);
	return context_continue(measurement->cx) &&
		   sum_squares(measurement, pairs->query, &pairs->query_squares);
}

/* Up to ROWS_PER_STEP rows of `others`. Their sums come first, so the processor can overlap them.
 */
static bool
pairs_measure(const RowPairs *pairs, size_t first, size_t count, f64 *distances)
{
	const Measurement measurement = pairs->measurement;
	const Vector query = pairs->query;
	const Vector rows = {pairs->others->dtype,
						 tensor_at(pairs->others, first * measurement.length)};
	DistanceSums sums[ROWS_PER_STEP];

	TRY(context_continue(measurement.cx));
	for (size_t i = 0; i < count; i++)
		TRY(sum_terms(measurement.cx, measurement.metric, vector_from(rows, i * measurement.length),
					  query, measurement.length, &sums[i]));
	for (size_t i = 0; i < count; i++)
		if (!finish_distance(&measurement, sums[i].terms, sums[i].squares, pairs->query_squares,
							 &distances[i]))
			TRY(measure_scaled(&pairs->measurement, vector_from(rows, i * measurement.length),
							   query, &distances[i]));
	return true;
}

bool
distance_pairwise(Context *cx, Metric metric, const Tensor *a, const Tensor *b, Tensor *result)
{
	RowPairs pairs;
	Shape shape = {0};

	TRY(pairs_start(cx, metric, a, b, &pairs));
	if (a->shape.rank == 2)
		shape.lengths[shape.rank++] = a->shape.lengths[0];
	if (b->shape.rank == 2)
		shape.lengths[shape.rank++] = b->shape.lengths[0];
	TRY(tensor_new(cx, DT_f64, &shape, result));

	f64 *out = result->data;

	for (size_t i = 0; i < pairs.query_count; i++)
	{
		TRY(pairs_take_query(&pairs, i));
		for (size_t j = 0; j < pairs.other_count; j += ROWS_PER_STEP)
			TRY(pairs_measure(&pairs, j, LESSER(ROWS_PER_STEP, pairs.other_count - j), out + j));
		out += pairs.other_count;
	}
	return true;
}

bool
distance_maxsim(Context *cx, const Tensor *query, const Tensor *document, f64 *score)
{
	RowPairs pairs;

	TRY(pairs_start(cx, METRIC_INNER, query, document, &pairs));
	if (pairs.other_count == 0)
		return FAIL(cx, STATUS_DATA, "a document of shape %s has no row to match",
					shape_text(&document->shape).text);
	*score = 0;
	for (size_t i = 0; i < pairs.query_count; i++)
	{
		f64 best = -INFINITY;

		TRY(pairs_take_query(&pairs, i));
		for (size_t j = 0; j < pairs.other_count; j += ROWS_PER_STEP)
		{
			size_t count = LESSER(ROWS_PER_STEP, pairs.other_count - j);
			f64 inner[ROWS_PER_STEP];

			TRY(pairs_measure(&pairs, j, count, inner));
			for (size_t k = 0; k < count; k++)
				if (inner[k] > best || __builtin_isnan(inner[k]))
					best = inner[k];
		}
		*score += best;
	}
	return true;
}
