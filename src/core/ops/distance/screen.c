/*
 * Ruling rows out of a search by a float32 product with the queries.
 *
 * Let a be a row's point and b a query's, A and B their sums of squares, p their computed product,
 * and g = product_error(). Then p is within g |a| |b| of a · b; see product_error.h.
 *
 * Inner product. The points are the vectors themselves. The distance -a · b is above d if
 * p < -g |a| |b| - d.
 *
 * L2. The points are the vectors less a center near the queries, so that the error follows the
 * spread of the data and not its distance from the origin. The squared distance is A + B - 2 a · b,
 * and 2 |a| |b| is at most A + B. So the distance is above d if
 * p < (1 - g) A / 2 + (1 - g) B / 2 - d² / 2.
 *
 * Cosine. The distance is half the squared L2 distance between the vectors scaled to norm 1.
 */
#include "core/ops/distance/screen.h"

#include "core/ops/distance/pairwise.h"
#include "core/ops/distance/product_error.h"
#include "core/product/product.h"

/*
 * A 64-bit integer past 2^53 is rounded before the center is subtracted. With a center no larger
 * than this, the difference is at least half the integer, and so its relative error stays tiny.
 */
#define GREATEST_INTEGER_CENTER 0x1p52

bool
screen_suits(Metric metric, size_t length)
{
	return metric != METRIC_L1 && metric != METRIC_HAMMING && length > 0 &&
		   length <= MAX_SCREENED_LENGTH;
}

/* What a vector is multiplied by to make its point; NaN if its norm is 0 or out of range. */
static bool
scale_of(Context *cx, const Screen *screen, Vector vector, f64 *scale)
{
	Measurement measurement = {cx, screen->metric, screen->length, false};
	f64 squares = 0;

	TRY(sum_squares(&measurement, vector, &squares));
	*scale = screen->metric != METRIC_COSINE ? 1 : needs_scaling(squares) ? NAN : 1 / sqrt(squares);
	return true;
}

/* Sets a vector's point and its term. */
static bool
make_point(Context *cx, const Screen *screen, Vector vector, f32 *point, f64 *term)
{
	const ScreeningKernels *kernels = cx->host->kernels->distances->screening;
	f64 buffer[DISTANCE_BLOCK];
	f64 scale = 1;
	f64 squares = 0;

	TRY(scale_of(cx, screen, vector, &scale));
	for (size_t done = 0; done < screen->length; done += DISTANCE_BLOCK)
	{
		size_t count = LESSER(DISTANCE_BLOCK, screen->length - done);
		Vector part = vector_from(vector, done);

		if (kernels->recenter[part.dtype] == NULL)
			part = widened(cx, part, count, buffer);
		squares += kernels->recenter[part.dtype](point + done, part.data, scale,
												 screen->center + done, count);
	}

	f64 norm = sqrt(squares) + LEAST_NORM;

	*term = !(norm <= GREATEST_NORM) ? NAN
			: screen->metric == METRIC_INNER
				? norm
				: (squares - product_error(screen->length) * norm * norm) / 2;
	return true;
}

static f64
median_of_three(const f64 *x)
{
	return fmax(fmin(x[0], x[1]), fmin(fmax(x[0], x[1]), x[2]));
}

/* Any center gives the right answer. A median keeps one wild query from making the search slow. */
bool
screen_choose_center(Context *cx, const Tensor *queries, Screen *screen)
{
	Vector samples[3];
	f64 scales[3];

	ASSERT(row_count_of(queries) > 0 && screen_suits(screen->metric, screen->length));
	for (size_t s = 0; s < 3; s++)
	{
		samples[s] = row_of(queries, s * (row_count_of(queries) - 1) / 2);
		TRY(scale_of(cx, screen, samples[s], &scales[s]));
	}
	for (size_t i = 0; i < screen->length; i++)
	{
		f64 values[3];

		for (size_t s = 0; s < 3; s++)
			values[s] = (f64) element_value(queries->dtype, samples[s].data, i) * scales[s];

		f64 median = median_of_three(values);

		screen->center[i] =
			screen->metric != METRIC_INNER && fabs(median) <= GREATEST_INTEGER_CENTER ? median : 0;
	}
	return true;
}

bool
screen_start(Context *cx, void *pool, Metric metric, const Tensor *queries, Screen *screen)
{
	size_t count = row_count_of(queries);
	size_t length = (size_t) queries->shape.lengths[1];

	*screen = (Screen){.metric = metric, .length = length};
	screen->center = context_allocate_in(
		cx, pool, (length + count) * sizeof(f64) + count * length * sizeof(f32));
	TRY(screen->center != NULL);
	screen->query_terms = screen->center + length;
	screen->query_points = (f32 *) (screen->query_terms + count);
	TRY(screen_choose_center(cx, queries, screen));
	for (size_t i = 0; i < count; i++)
		TRY(context_continue(cx) &&
			make_point(cx, screen, row_of(queries, i), screen->query_points + i * length,
					   &screen->query_terms[i]));
	return true;
}

bool
screen_rows(Context *cx, const Screen *screen, Vector rows, size_t count, f32 *points, f32 *terms)
{
	for (size_t i = 0; i < count; i++)
	{
		f64 term = 0;

		TRY(make_point(cx, screen, vector_from(rows, i * screen->length),
					   points + i * screen->length, &term));
		terms[i] = (f32) term;
	}
	return true;
}

bool
screen_multiply(Context *cx, const Screen *screen, size_t first, size_t query_count,
				const f32 *row_points, size_t row_count, f32 *products)
{
	/*
	 * A batch of vectors goes to our own kernels, which need not pack the queries for each block.
	 */
	Operand queries = {.kind = OPERAND_TENSOR,
					   .is_batched = cx->host->kernels->distances->screening->has_fast_product,
					   .tensor = matrix_of(DT_f32, query_count, screen->length,
										   screen->query_points + first * screen->length)};
	Operand rows = {.kind = OPERAND_TENSOR,
					.tensor = matrix_of(DT_f32, row_count, screen->length, row_points)};
	Tensor result = matrix_of(DT_f32, query_count, row_count, products);

	return product_run(cx, &(Multiplicand){&queries, queries.tensor.shape, false},
					   &(Multiplicand){&rows, rows.tensor.shape, true}, &result, NULL);
}

/* The distance is first raised by more than its own rounding, here and in an exact measurement. */
Bound
screen_bound_of_term(const Screen *screen, f64 term, f64 distance)
{
	f64 error = product_error(screen->length);

	distance += error * fabs(distance);
	if (screen->metric == METRIC_INNER)
		return (Bound){(f32) (-error * term), (f32) -distance};
	if (screen->metric == METRIC_L2)
		return (Bound){1, (f32) (term - distance * distance / 2)};
	/* A cosine distance, and a scaled vector, are off by some roundings of 1 in float64. */
	return (Bound){1, (f32) (term - distance - (f64) (screen->length + 16) * 0x1p-49)};
}
