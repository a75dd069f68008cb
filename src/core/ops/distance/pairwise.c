/* Distances between the rows of matrices. */
#include "core/ops/distance/pairwise.h"

#include "core/base/ascii.h"

bool
metric_parse(Context *cx, const char *name, size_t length, Metric *metric)
{
	static const char *const names[METRIC_COUNT] = {[METRIC_INNER] = "inner_product",
													[METRIC_COSINE] = "cosine",
													[METRIC_L2] = "l2",
													[METRIC_L1] = "l1",
													[METRIC_HAMMING] = "hamming"};

	for (*metric = 0; *metric < METRIC_COUNT; ++*metric)
		if (is_word(name, length, names[*metric]))
			return true;
	error_set(cx, STATUS_PARAMETER, "unknown metric \"%s\"", excerpt(name, length).text);
	return FAIL_HINT(cx, "The metrics are l2, l1, cosine, inner_product and hamming.");
}

bool
call_metric(Context *cx, const Call *call, int index, Metric if_absent, Metric *metric)
{
	const Operand *name = call->args[index];

	*metric = if_absent;
	return name->kind == OPERAND_ABSENT ||
		   metric_parse(cx, name->tensor.data, name->tensor.count, metric);
}

bool
measurement_of_rows(Context *cx, Metric metric, const Tensor *a, const Tensor *b,
					Measurement *measurement)
{
	const Shape *x = &a->shape;
	const Shape *y = &b->shape;

	TRY(check_metric_dtypes(cx, metric, a->dtype, b->dtype));
	if (x->rank < 1 || x->rank > 2 || y->rank < 1 || y->rank > 2 ||
		x->lengths[x->rank - 1] != y->lengths[y->rank - 1])
	{
		error_set(cx, STATUS_DATA, "cannot compare the rows of shapes %s and %s",
				  shape_text(x).text, shape_text(y).text);
		return FAIL_DETAIL(cx, "Each must be a matrix or a vector, with rows of one length.");
	}
	*measurement =
		measurement_for(cx, metric, (size_t) x->lengths[x->rank - 1], a->dtype, b->dtype);
	return true;
}

Shape
pairwise_shape(const Tensor *a, const Tensor *b)
{
	Shape shape = {0};

	if (a->shape.rank == 2)
		shape.lengths[shape.rank++] = a->shape.lengths[0];
	if (b->shape.rank == 2)
		shape.lengths[shape.rank++] = b->shape.lengths[0];
	return shape;
}

bool
distance_pairwise(Context *cx, Metric metric, const Tensor *a, const Tensor *b, Tensor *result)
{
	Measurement measurement;
	Shape shape = pairwise_shape(a, b);
	f64 buffer[DISTANCE_BLOCK] __attribute__((aligned(64)));

	TRY(measurement_of_rows(cx, metric, a, b, &measurement));
	TRY(tensor_new(cx, DT_f64, &shape, result));

	f64 *out = result->data;

	for (size_t i = 0; result->count > 0 && i < row_count_of(a); i++)
	{
		Vector query = query_for_rows(&measurement, row_of(a, i), b->dtype, buffer);
		f64 squares = 0;

		TRY(sum_squares(&measurement, query, &squares));
		for (size_t first = 0; first < row_count_of(b); first += ROWS_PER_STEP)
		{
			size_t count = LESSER(ROWS_PER_STEP, row_count_of(b) - first);

			TRY(measure_rows(&measurement, row_of(b, first), count, query, squares, out));
			for (size_t j = 0; metric == METRIC_INNER && j < count; j++)
				out[j] = as_distance(metric, out[j]);
			out += count;
		}
	}
	return true;
}
