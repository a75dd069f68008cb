/*
 * The float32 product spares a search nearly all of its exact measurements, and changes no answer.
 *
 * The exact kernels are wrapped so that their calls can be counted.
 */
#include "core/ops/distance/maxsim.h"
#include "core/ops/distance/nearest.h"
#include "core/ops/distance/pairwise.h"
#include "core/search/search.h"
#include "support/support.h"

#include <stdlib.h>

#define LENGTH 96
#define QUERIES 21
#define ROWS 3000
#define K 5

static const DistanceKernels *real_kernels;
static size_t measurements;

#define COUNTED(metric)                                                               \
	static DistanceSums same_##metric(const void *a, const void *b, size_t count)     \
	{                                                                                 \
		measurements += a != b;                                                       \
		return real_kernels->with_same[DT_f32][METRIC_##metric](a, b, count);         \
	}                                                                                 \
	static DistanceSums with_f64_##metric(const void *a, const void *b, size_t count) \
	{                                                                                 \
		measurements++;                                                               \
		return real_kernels->with_f64[DT_f32][METRIC_##metric](a, b, count);          \
	}
#define INSTALL(metric)                                          \
	counted->with_same[DT_f32][METRIC_##metric] = same_##metric; \
	counted->with_f64[DT_f32][METRIC_##metric] = with_f64_##metric;
#define FOR_SCREENED(X) X(L2) X(COSINE) X(INNER)

FOR_SCREENED(COUNTED)

static void
count_measurements(Kernels *kernels, DistanceKernels *counted)
{
	real_kernels = kernels->distances;
	*counted = *real_kernels;
	FOR_SCREENED(INSTALL)
	kernels->distances = counted;
}

/* Elements are within 1 of `offset`. */
static Tensor
rows_around(Context *cx, i32 count, f32 offset)
{
	Tensor rows = random_operand(cx, DT_f32, (Shape){2, {count, LENGTH}}, VALUES_SMALL).tensor;

	for (size_t i = 0; i < rows.count; i++)
		((f32 *) rows.data)[i] = offset + (f32) (random_bits() >> 40) * 0x1p-23F - 1;
	return rows;
}

static void
must(Context *cx, bool worked)
{
	check(worked, "%s", worked ? "" : cx->error.message);
	if (!worked)
		abort();
}

static void
check_search(Context *cx, Metric metric, f32 offset)
{
	Tensor queries = rows_around(cx, QUERIES, offset);
	Tensor rows = rows_around(cx, ROWS, offset);
	Search search = {0};
	Tensor all;
	Tensor ids;
	Tensor distances;

	must(cx, distance_pairwise(cx, metric, &queries, &rows, &all));
	measurements = 0;
	must(cx, question_of(cx, &queries, K, metric, &search.lists.question) &&
				 search_set_queries(cx, &search, &queries));
	for (size_t i = 0; i < ROWS; i++)
	{
		Tensor row = {DT_f32, {1, {LENGTH}}, LENGTH, tensor_at(&rows, i * LENGTH), NULL};

		must(cx, search_add(cx, &search, &row, (i64) i));
	}
	must(cx, search_flush(cx, &search) && lists_result(cx, &search.lists, &ids, &distances));
	check(measurements >= QUERIES * K && measurements < QUERIES * ROWS / 50,
		  "metric %d at %g measured %zu pairs", metric, offset, measurements);
	for (size_t at = 0; at < ids.count; at++)
	{
		const f64 *every = tensor_at(&all, at / K * ROWS);
		size_t id = (size_t) ((i64 *) ids.data)[at];
		size_t nearer = 0;

		for (size_t i = 0; i < ROWS; i++)
			nearer += every[i] < every[id] || (every[i] == every[id] && i < id);
		check(nearer == at % K && every[id] == ((f64 *) distances.data)[at],
			  "metric %d at %g: neighbour %zu is wrong", metric, offset, at);
	}
	search_release(cx->host, &search);
	context_release(cx, 0);
}

static void
check_nearest_centers(Context *cx, Metric metric, f32 offset)
{
	enum
	{
		POINTS = 200,
		CENTERS = 1101
	};
	Operand centers = {.kind = OPERAND_TENSOR, .tensor = rows_around(cx, CENTERS, offset)};
	Tensor points = rows_around(cx, POINTS, offset);
	Tensor all;
	i64 positions[POINTS];
	f64 distances[POINTS];

	must(cx, distance_pairwise(cx, metric, &points, &centers.tensor, &all));
	measurements = 0;
	must(cx,
		 nearest_centers(cx, metric, &centers, row_of(&points, 0), POINTS, positions, distances));
	check(real_kernels->screening->has_fast_product ? measurements < POINTS * 2
													: measurements == POINTS * CENTERS,
		  "metric %d at %g measured %zu centers", metric, offset, measurements);
	for (size_t i = 0; i < POINTS; i++)
	{
		const f64 *every = tensor_at(&all, i * CENTERS);
		i64 nearest = 0;

		for (i64 j = 0; j < CENTERS; j++)
			nearest = every[j] < every[nearest] ? j : nearest;
		check(positions[i] == nearest && distances[i] == every[nearest],
			  "metric %d at %g: the center of point %zu is wrong", metric, offset, i);
	}
	context_release(cx, 0);
}

static void
check_maxsim(Context *cx)
{
	Tensor query = rows_around(cx, 70, 0);
	Tensor document = rows_around(cx, 500, 0);
	Tensor all;
	f64 expected = 0;
	f64 score = 0;

	must(cx, distance_pairwise(cx, METRIC_INNER, &query, &document, &all));
	for (size_t i = 0; i < 70; i++)
	{
		f64 least = INFINITY;

		for (size_t j = 0; j < 500; j++)
			least = fmin(least, ((f64 *) all.data)[i * 500 + j]);
		expected -= least;
	}
	measurements = 0;
	must(cx, distance_maxsim(cx, METRIC_INNER, &query, &document, &score));
	check(score == expected, "maxsim is %.17g, not %.17g", score, expected);
	check(real_kernels->screening->has_fast_product ? measurements < 70 * 3
													: measurements == 70 * 500,
		  "maxsim measured %zu pairs", measurements);
	context_release(cx, 0);
}

int
main(void)
{
	for (int level = 0; kernels_level(level) != NULL; level++)
	{
		Host host = test_host();
		Kernels kernels = *kernels_level(level);
		DistanceKernels counted;
		Context cx;

		count_measurements(&kernels, &counted);
		host.kernels = &kernels;
		context_start(&cx, &host);
		random_restart(1);
		check_search(&cx, METRIC_L2, 0);
		check_search(&cx, METRIC_L2, 1e5F);
		check_search(&cx, METRIC_COSINE, 0);
		check_search(&cx, METRIC_COSINE, 1e3F);
		check_search(&cx, METRIC_INNER, 0);
		check_nearest_centers(&cx, METRIC_L2, 0);
		check_nearest_centers(&cx, METRIC_L2, 1e5F);
		check_nearest_centers(&cx, METRIC_COSINE, 1e3F);
		check_nearest_centers(&cx, METRIC_INNER, 0);
		check_maxsim(&cx);
		end_test(kernels.level);
	}
	return report_tests();
}
