/* Measuring between two vectors: their sums, and the distance that those make. */
#pragma once

#include "core/base/integers.h"
#include "kernels/distances.h"

/* Between these, a sum of squares lost nothing to underflow, and two of them can be multiplied. */
#define LEAST_SAFE 0x1p-500
#define GREATEST_SAFE 0x1p500

typedef struct Vector
{
	DType dtype;
	const void *data;
} Vector;

/* What stays the same for all the pairs of vectors that one call measures. */
typedef struct Measurement
{
	Context *cx;
	Metric metric;
	size_t length;
	/* Only float64 has values whose squares leave the safe range. */
	bool may_need_scaling;
} Measurement;

static inline Measurement
measurement_for(Context *cx, Metric metric, size_t length, DType a, DType b)
{
	return (Measurement){cx, metric, length, a == DT_f64 || b == DT_f64};
}

static inline Vector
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

static inline Vector
widened(const Context *cx, Vector vector, size_t count, f64 *buffer)
{
	if (vector.dtype == DT_f64)
		return vector;
	kernels_cast(cx->host->kernels, buffer, DT_f64, vector.data, vector.dtype, count);
	return (Vector){DT_f64, buffer};
}

static inline bool
dtype_is_byte(DType dtype)
{
	return dtype == DT_i8 || dtype == DT_u8;
}

/*
 * A query is usually fastest in float64, but two vectors of one 8-bit dtype are faster as they are.
 * The cosine rounds 64-bit integers in any case. The other metrics must see them as integers, and
 * the same goes for an integer query that they are measured against.
 */
static inline bool
gains_by_widening(Metric metric, DType query, DType other)
{
	if (query == DT_f64 || metric == METRIC_HAMMING || (query == other && dtype_is_byte(query)))
		return false;
	return metric == METRIC_COSINE ||
		   !(dtype_exceeds_f64(query) || (dtype_exceeds_f64(other) && !dtype_is_float(query)));
}

bool fail_hamming_dtypes(Context *cx, DType a, DType b);

static inline bool
check_metric_dtypes(Context *cx, Metric metric, DType a, DType b)
{
	return metric != METRIC_HAMMING || (a == b && (a == DT_u8 || a == DT_b8)) ||
		   fail_hamming_dtypes(cx, a, b);
}

/* For vectors that are longer than a block, or whose dtypes have no kernel. */
bool sum_blocks(Context *cx, Metric metric, Vector a, Vector b, size_t length, DistanceSums *sums);

static inline bool
sum_terms(Context *cx, Metric metric, Vector a, Vector b, size_t length, DistanceSums *sums)
{
	DistanceKernel kernel = kernel_for(cx, metric, a.dtype, b.dtype);

	if (kernel == NULL || length > DISTANCE_BLOCK)
		return sum_blocks(cx, metric, a, b, length, sums);
	*sums = kernel(a.data, b.data, length);
	return true;
}

/* What finish_distance() needs to know of the second vector. */
static inline bool
sum_squares(const Measurement *measurement, Vector vector, f64 *squares)
{
	/* The exact inner product of 64-bit integers would not match the sums of the other vector. */
	Metric metric = dtype_exceeds_f64(vector.dtype) ? METRIC_COSINE : METRIC_INNER;
	DistanceSums sums = {0};

	if (measurement->metric == METRIC_COSINE)
		TRY(sum_terms(measurement->cx, metric, vector, vector, measurement->length, &sums));
	*squares = sums.terms;
	return true;
}

static inline f64
cosine_distance(f64 inner, f64 a_squares, f64 b_squares)
{
	f64 cosine = inner / sqrt(a_squares * b_squares);

	return cosine > 1 ? 0 : cosine < -1 ? 2 : 1 - cosine;
}

static inline bool
needs_scaling(f64 squares)
{
	return squares < LEAST_SAFE || squares > GREATEST_SAFE;
}

/* Turns sums into a distance. False if measure_scaled() has to correct it. */
static inline bool
finish_distance(const Measurement *measurement, f64 terms, f64 a_squares, f64 b_squares,
				f64 *distance)
{
	bool unsafe = false;

	*distance = terms;
	if (measurement->metric == METRIC_L2)
	{
		*distance = sqrt(terms);
		unsafe = needs_scaling(terms);
	}
	else if (measurement->metric == METRIC_COSINE)
	{
		*distance =
			a_squares == 0 || b_squares == 0 ? NAN : cosine_distance(terms, a_squares, b_squares);
		unsafe = needs_scaling(a_squares) || needs_scaling(b_squares);
	}
	else if (measurement->metric == METRIC_INNER)
		unsafe = !isfinite(terms);
	return !(unsafe && measurement->may_need_scaling);
}

/* The slow way: each vector is scaled by a power of two that brings its largest element near 1. */
bool measure_scaled(const Measurement *measurement, Vector a, Vector b, f64 *distance);

/* `query_squares` is from sum_squares(). */
static inline bool
measure_pair(const Measurement *measurement, Vector row, Vector query, f64 query_squares,
			 f64 *distance)
{
	Context *cx = measurement->cx;
	size_t length = measurement->length;
	DistanceSums sums;

	TRY(sum_terms(cx, measurement->metric, row, query, length, &sums));
	return finish_distance(measurement, sums.terms, sums.squares, query_squares, distance) ||
		   measure_scaled(measurement, row, query, distance);
}

#define ROWS_PER_STEP 64

/* The same for up to ROWS_PER_STEP rows that lie end to end. It asks about interrupts. */
bool measure_rows(const Measurement *measurement, Vector rows, size_t count, Vector query,
				  f64 query_squares, f64 *distances);

/* The form in which a query is best measured against many rows. `buffer` holds DISTANCE_BLOCK. */
static inline Vector
query_for_rows(const Measurement *measurement, Vector query, DType rows, f64 *buffer)
{
	return measurement->length <= DISTANCE_BLOCK &&
				   gains_by_widening(measurement->metric, query.dtype, rows)
			   ? widened(measurement->cx, query, measurement->length, buffer)
			   : query;
}

/* Negates an inner product, so that smaller is nearer. Subtracting never gives -0. */
static inline f64
as_distance(Metric metric, f64 measured)
{
	return metric == METRIC_INNER ? 0 - measured : measured;
}
