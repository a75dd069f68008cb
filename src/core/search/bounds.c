/*
 * A lower bound on a row's distance from a query, from the row's code alone.
 *
 * Each of the three distances follows from the two norms and the cosine, and falls as the cosine
 * rises. So what is needed is an upper bound on u · v, for the row's direction u and the query's v.
 *
 * Let c be the centre and y = u - c. For any number a, let w = v - a c. Then
 *
 *	u · v = v · c + a (y · c) + w · y.
 *
 * The row keeps y · c, and a is chosen to make w shortest. So an offset that all vectors share adds
 * no error. Let s be the scales and k the values of the row's code, so that in each element
 * y = step s k + e. The query is rounded too: w s = g (n + d), for a vector n of bytes. Then
 *
 *	w · y = step g (n · k) + step g (d · k) + w · e.
 *
 * The first term is a sum of integers, and is exact. By Cauchy and Schwarz the others are at most
 * g |d| size and |w| error, where the row keeps size ≥ step |k| and error ≥ |e|.
 *
 * y, w, e, d and y · c each pass through a few roundings in float32. As neither |a c| nor |w|
 * is over 1, those move the sum by less than FLOAT_ERROR |y|, and |y| ≤ error + size max(s).
 *
 * The sums in float64, here and in the distance itself, are off by less than `slack` times the
 * product of the norms, or for L2 the sum of their squares. That also covers underflow, and the
 * rounding of 64-bit integers.
 */
#include "core/search/bounds.h"

#include "kernels/cache_line.h"

#define FLOAT_ERROR 0x1p-19
#define LARGEST_QUERY_CODE 127
/* A shorter centre is no help, and would make `a` large. */
#define LEAST_CENTER_SQUARES 0x1p-20
#define LEAST_UNIT 0x1p-100F

static bool
set_direction(Context *cx, CodeQuery *made, const Tensor *query)
{
	size_t length = made->shape.length;
	f64 *norm = &made->terms.norm;

	if (query->shape.rank != 1 || query->count != length)
		return true;

	Vector vector = widened(cx, (Vector){query->dtype, query->data}, length, made->direction);

	TRY(norm_for_coding(cx, &vector, length, NULL, norm));
	made->has_bounds = has_direction(*norm) || (*norm == 0 && made->terms.metric != METRIC_COSINE);
	for (size_t i = 0; has_direction(*norm) && i < length; i++)
		made->direction[i] = ((const f64 *) vector.data)[i] / *norm;
	return true;
}

bool
code_query_create(Context *cx, void *pool, size_t length, Metric metric, const Tensor *query,
				  CodeQuery **result)
{
	CodeShape shape = code_shape(length);
	size_t bytes = sizeof(CodeQuery) + CACHE_LINE + shape.padded * (sizeof(f64) + sizeof(f32) + 1);
	CodeQuery *made = context_allocate_in(cx, pool, bytes);

	ASSERT(metric == METRIC_L2 || metric == METRIC_COSINE || metric == METRIC_INNER);
	TRY(made != NULL);
	memset(made, 0, bytes);
	made->shape = shape;
	made->kernels = cx->host->kernels->distances->codes;
	made->product = made->kernels->product();
	made->direction = line_start(made + 1);
	made->residual = (f32 *) (made->direction + shape.padded);
	made->codes = (i8 *) (made->residual + shape.padded);
	made->terms = (BoundTerms){.metric = metric, .slack = (f64) (shape.padded + 16) * 0x1p-49};
	*result = made;
	return set_direction(cx, made, query);
}

bool
code_query_center(Context *cx, CodeQuery *query, const f32 *centering)
{
	const ScreeningKernels *screening = cx->host->kernels->distances->screening;
	const CodeShape *shape = &query->shape;
	const f32 *scales = centering + shape->padded;
	BoundTerms *terms = &query->terms;
	DistanceSums center;
	i32 code_sum = 0;

	TRY(sum_terms(cx, METRIC_COSINE, (Vector){DT_f32, centering},
				  (Vector){DT_f64, query->direction}, shape->length, &center));
	terms->base = center.terms + terms->slack;
	terms->along_weight =
		center.squares >= LEAST_CENTER_SQUARES ? center.terms / center.squares : 0;

	/* This gives -w, which the negative factor below turns back. */
	f64 squares = screening->recenter[DT_f32](query->residual, centering, terms->along_weight,
											  query->direction, shape->length);
	f32 largest = query->kernels->largest_product(query->residual, scales, shape->padded);
	f32 factor = LARGEST_QUERY_CODE / GREATER(largest, LEAST_UNIT);

	/* No centering that we made has a NaN or an infinity. */
	if (!isfinite(largest) || !isfinite(squares))
		return FAIL(cx, STATUS_DAMAGED, "the centre of a run of rows in an index is damaged");

	f32 errors = query->kernels->code_query(query->codes, query->residual, scales, -factor,
											shape->padded, &code_sum);

	terms->code_sum = code_sum;
	terms->step_weight = 1 / (f64) factor;
	terms->error_weight = sqrt(squares) + FLOAT_ERROR;
	terms->size_weight = terms->step_weight * sqrt(errors * (1 + 0x1p-9)) +
						 FLOAT_ERROR * screening->largest_magnitude(scales, shape->padded);
	return true;
}
