/* The operator pairwise_distance. */
#include "core/ops/distance/pairwise.h"

/* The call's state starts with its metric. */
static bool
infer_pairwise(Context *cx, const Call *call, Operand *result)
{
	const Tensor *a = &call->args[0]->tensor;
	const Tensor *b = &call->args[1]->tensor;
	Metric *metric = call->state;
	Measurement measurement;

	TRY(call_metric(cx, call, 2, METRIC_L2, metric));
	TRY(measurement_of_rows(cx, *metric, a, b, &measurement));
	result->tensor.dtype = DT_f64;
	result->tensor.shape = pairwise_shape(a, b);
	return true;
}

static bool
run_pairwise(Context *cx, const Call *call, Tensor *result)
{
	return distance_pairwise(cx, *(const Metric *) call->state, &call->args[0]->tensor,
							 &call->args[1]->tensor, result);
}

#define PAIRWISE_PARAMETERS PARAMETER(a, TENSOR), PARAMETER(b, TENSOR), OPTIONAL(metric, TEXT)

OPERATOR(pairwise_distance) = {
	.name = "pairwise_distance",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PAIRWISE_PARAMETERS),
	.cost = 2,
	.state_size = sizeof(Metric),
	.infer = infer_pairwise,
	.run = run_pairwise,
};
