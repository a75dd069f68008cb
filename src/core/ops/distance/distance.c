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

static bool
check_shapes(Context *cx, const Tensor *a, const Tensor *b)
{
	return shape_equal(&a->shape, &b->shape) ||
		   FAIL(cx, STATUS_DATA, "cannot measure between tensors of shapes %s and %s",
				shape_text(&a->shape).text, shape_text(&b->shape).text);
}

static bool
check_pair(Context *cx, Metric metric, const Tensor *a, const Tensor *b)
{
	return check_metric_dtypes(cx, metric, a->dtype, b->dtype) && check_shapes(cx, a, b);
}

/* For operands that check_pair() has passed. */
static inline __attribute__((always_inline)) bool
measure_operands(Context *cx, Metric metric, const Operand *a, const Operand *b, KnownQuery *known,
				 f64 *distance)
{
	ASSERT(a->tensor.count == b->tensor.count && !a->is_transposed && !b->is_transposed);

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

bool
distance_between(Context *cx, Metric metric, const Operand *a, const Operand *b, KnownQuery *known,
				 f64 *distance)
{
	return check_pair(cx, metric, &a->tensor, &b->tensor) &&
		   measure_operands(cx, metric, a, b, known, distance);
}

bool
distance_infer(Context *cx, const Call *call, Operand *result)
{
	infer_number(result, DT_f64);
	return check_shapes(cx, &call->args[0]->tensor, &call->args[1]->tensor);
}

static bool
infer_metric(Context *cx, const Call *call, Operand *result)
{
	infer_number(result, DT_f64);
	return check_pair(cx, (Metric) call->op->variant, &call->args[0]->tensor,
					  &call->args[1]->tensor);
}

/* Each metric has a function of its own, from which the compiler drops the other metrics' cases. */
#define METRIC(label, metric, finish)                                                            \
	static bool run_##label(Context *cx, const Call *call, Tensor *result)                       \
	{                                                                                            \
		f64 measured = 0;                                                                        \
                                                                                                 \
		TRY(measure_operands(cx, metric, call->args[0], call->args[1], call->state, &measured)); \
		*(f64 *) result->data = (finish);                                                        \
		return true;                                                                             \
	}                                                                                            \
	OPERATOR(label) = {DISTANCE_FIELDS(label), .variant = (metric),                              \
					   .state_size = sizeof(KnownQuery), .infer = infer_metric,                  \
					   .run = run_##label}

METRIC(l2_distance, METRIC_L2, measured);
METRIC(l1_distance, METRIC_L1, measured);
METRIC(cosine_distance, METRIC_COSINE, measured);
METRIC(hamming_distance, METRIC_HAMMING, measured);
METRIC(inner_product, METRIC_INNER, measured);
METRIC(negative_inner_product, METRIC_INNER, as_distance(METRIC_INNER, measured));
