/* The distance between two tensors, either of which may repeat from call to call. */
#include "core/ops/distance/distance.h"

#include "core/ops/distance/measure.h"

/* Notes whether an 8-bit dtype holds each element of a query of integers. */
static __attribute__((noinline)) bool
try_narrowing(Context *cx, const Tensor *query, DType dtype, KnownQuery *known)
{
	u8 narrowed[DISTANCE_BLOCK];
	bool fits = !dtype_is_float(query->dtype);

	for (size_t done = 0; fits && done < query->count; done += DISTANCE_BLOCK)
	{
		TRY(context_continue(cx));
		fits = kernels_cast(cx->host->kernels, narrowed, dtype, tensor_at(query, done),
							query->dtype, LESSER(DISTANCE_BLOCK, query->count - done)) == 0;
	}
	known->tried |= dtype_set_of(dtype);
	known->fits |= fits ? dtype_set_of(dtype) : 0;
	return true;
}

/* A query that repeats is converted once, to the dtype in which it is measured soonest. */
static inline bool
convert_query(Context *cx, Metric metric, const Operand *query, DType other, KnownQuery *known,
			  Vector *vector)
{
	DType dtype = DT_f64;
	const void *converted = NULL;

	/* A literal such as '[1,2]' is int64, whatever the rows are. */
	if (dtype_is_byte(other) && vector->dtype != other && (known->tried & dtype_set_of(other)) == 0)
		TRY(try_narrowing(cx, &query->tensor, other, known));
	if ((known->fits & dtype_set_of(other)) != 0)
		dtype = other;
	/* Widening a long query would cost more in memory traffic than it saves in conversions. */
	else if (query->tensor.count > DISTANCE_BLOCK ||
			 !gains_by_widening(metric, vector->dtype, other))
		return true;
	TRY(operand_converted(cx, query, dtype, &converted));
	if (converted != NULL)
		*vector = (Vector){dtype, converted};
	return true;
}

bool
distance_between(Context *cx, Metric metric, const Operand *a, const Operand *b, KnownQuery *known,
				 f64 *distance)
{
	TRY(check_metric_dtypes(cx, metric, a->tensor.dtype, b->tensor.dtype));
	if (!shape_equal(&a->tensor.shape, &b->tensor.shape))
		return FAIL(cx, STATUS_DATA, "cannot measure between tensors of shapes %s and %s",
					shape_text(&a->tensor.shape).text, shape_text(&b->tensor.shape).text);

	/* Bits need no conversion or scaling, and are so few that looking for either would show. */
	if (metric == METRIC_HAMMING && a->tensor.count <= DISTANCE_BLOCK)
	{
		cx->host->kernels->distances->hamming_rows(distance, b->tensor.data, a->tensor.data, 1,
												   a->tensor.count);
		return true;
	}

	/* The query is the operand that repeats or, failing that, the one in float64. */
	bool swapped = b->cached == NULL && (a->cached != NULL || a->tensor.dtype == DT_f64);
	const Operand *query = swapped ? a : b;
	const Tensor *other = swapped ? &b->tensor : &a->tensor;
	Vector vector = {query->tensor.dtype, query->tensor.data};
	Measurement measurement = measurement_for(cx, metric, other->count, other->dtype, vector.dtype);
	u64 identity = operand_identity(query);

	if (identity == 0 || identity != known->identity)
	{
		*known = (KnownQuery){0};
		TRY(sum_squares(&measurement, vector, &known->squares));
		known->identity = identity;
	}
	if (identity != 0)
		TRY(convert_query(cx, metric, query, other->dtype, known, &vector));
	return measure_pair(&measurement, (Vector){other->dtype, other->data}, vector, known->squares,
						distance);
}
