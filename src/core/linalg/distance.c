/* The distance between two tensors, either of which may repeat from call to call. */
#include "core/linalg/distance.h"

#include "core/linalg/measure.h"

bool
distance_between(Context *cx, Metric metric, const Operand *a, const Operand *b,
				 KnownSquares *known, f64 *distance)
{
	if (!shape_equal(&a->tensor.shape, &b->tensor.shape))
		return FAIL(cx, STATUS_DATA, "cannot measure between tensors of shapes %s and %s",
					shape_text(&a->tensor.shape).text, shape_text(&b->tensor.shape).text);

	/* The query is the operand that repeats or, failing that, the one in float64. */
	bool swapped = b->cached == NULL && (a->cached != NULL || a->tensor.dtype == DT_f64);
	const Operand *query = swapped ? a : b;
	const Tensor *other = swapped ? &b->tensor : &a->tensor;
	Vector vector = {query->tensor.dtype, query->tensor.data};
	Measurement measurement = measurement_for(cx, metric, other->count, other->dtype, vector.dtype);
	u64 identity = operand_identity(query);
	const void *widened = NULL;

	/* Widening a long query would cost more in memory traffic than it saves in conversions. */
	if (other->count <= DISTANCE_BLOCK && gains_by_widening(vector.dtype, other->dtype))
		TRY(operand_converted(cx, query, DT_f64, &widened));
	if (widened != NULL)
		vector = (Vector){DT_f64, widened};
	if (identity == 0 || identity != known->identity)
	{
		TRY(sum_squares(&measurement, vector, &known->squares));
		known->identity = identity;
	}

	Vector row = {other->dtype, other->data};
	DistanceSums sums;

	TRY(sum_terms(cx, metric, row, vector, measurement.length, &sums));
	return finish_distance(&measurement, sums.terms, sums.squares, known->squares, distance) ||
		   measure_scaled(&measurement, row, vector, distance);
}
