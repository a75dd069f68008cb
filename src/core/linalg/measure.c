/* The slower ways of measuring between two vectors. */
#include "core/linalg/measure.h"

bool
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

/* The two numbers at position `i` whose squares are summed. */
static void
read_pair(Metric metric, Vector a, Vector b, size_t i, f64 *pair)
{
	f64 x = (f64) element_value(a.dtype, a.data, i);
	f64 y = (f64) element_value(b.dtype, b.data, i);

	pair[0] = metric == METRIC_L2 ? x - y : x;
	pair[1] = metric == METRIC_L2 ? 0 : y;
}

bool
measure_scaled(const Measurement *measurement, Vector a, Vector b, f64 *distance)
{
	f64 pair[2];
	f64 largest[2] = {0};
	f64 squares[2] = {0};
	int exponents[2] = {0};
	f64 inner = 0;

	for (size_t i = 0; i < measurement->length; i++)
	{
		TRY(context_continue_at(measurement->cx, i));
		read_pair(measurement->metric, a, b, i, pair);
		for (int side = 0; side < 2; side++)
			largest[side] = GREATER(fabs(pair[side]), largest[side]);
	}
	/* Scaling does nothing for zeros or an infinity, so the first answer stands. */
	if (largest[0] == 0 || isinf(largest[0]) || isinf(largest[1]))
		return true;
	for (int side = 0; side < 2; side++)
		(void) frexp(largest[side], &exponents[side]);
	for (size_t i = 0; i < measurement->length; i++)
	{
		TRY(context_continue_at(measurement->cx, i));
		read_pair(measurement->metric, a, b, i, pair);
		for (int side = 0; side < 2; side++)
		{
			pair[side] = ldexp(pair[side], -exponents[side]);
			squares[side] += pair[side] * pair[side];
		}
		inner += pair[0] * pair[1];
	}
	*distance = measurement->metric == METRIC_L2 ? ldexp(sqrt(squares[0]), exponents[0])
												 : cosine_distance(inner, squares[0], squares[1]);
	return true;
}
