/* The operator pairwise_distance, alone and merged with an argmin that reads it. */
#include "core/ops/distance/nearest.h"
#include "core/ops/distance/pairwise.h"
#include "core/ops/reduce/reduction.h"

#define PAIRWISE_ARGUMENTS 3
#define MAX_ARGMIN_ARGUMENTS 3
#define NO_SIDE (-1)

extern OPERATOR(argmin);
extern OPERATOR(argmin_along);

/* The state of a merged call. */
typedef struct Argmin
{
	Metric metric;
	/* The argument among whose rows the nearest is sought for each row of the other, or NO_SIDE. */
	int centers_side;
	/* The call of argmin. It is run only if there is no such side. */
	Operand distances;
	const Operand *args[MAX_ARGMIN_ARGUMENTS];
	ReductionPlan plan;
	Call reader;
} Argmin;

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

/* Whether argmin goes along the rows of one side, and along no more than one row of the other. */
static bool
can_be_centers(const Call *call, AxisSet axes, int side)
{
	const Tensor *centers = &call->args[side]->tensor;
	const Tensor *points = &call->args[1 - side]->tensor;
	int axis_of[] = {0, call->args[0]->tensor.shape.rank - 1};

	return centers->shape.rank == 2 && row_count_of(centers) > 0 &&
		   (axes >> axis_of[side] & 1) != 0 &&
		   (row_count_of(points) == 1 || (axes >> axis_of[1 - side] & 1) == 0);
}

static bool
infer_argmin(Context *cx, const Call *call, Operand *result)
{
	Argmin *argmin = call->state;
	const Operator *reader = call->op->detail;
	Tensor *distances = &argmin->distances.tensor;

	TRY(infer_pairwise(cx, call, &argmin->distances));
	TRY(shape_check(cx, &distances->shape, DT_f64));
	argmin->distances.kind = OPERAND_TENSOR;
	distances->count = shape_count(&distances->shape);

	ASSERT(reader->parameter_count <= MAX_ARGMIN_ARGUMENTS && reader->run == reduction_run);
	argmin->args[0] = &argmin->distances;
	for (int i = 1; i < reader->parameter_count; i++)
		argmin->args[i] = call->args[PAIRWISE_ARGUMENTS + i - 1];
	argmin->reader = (Call){.op = reader,
							.args = argmin->args,
							.arg_count = reader->parameter_count,
							.state = &argmin->plan};
	TRY(reader->infer(cx, &argmin->reader, result));
	argmin->centers_side = can_be_centers(call, argmin->plan.axes, 1)	? 1
						   : can_be_centers(call, argmin->plan.axes, 0) ? 0
																		: NO_SIDE;
	return true;
}

static bool
run_argmin(Context *cx, const Call *call, Tensor *result)
{
	Argmin *argmin = call->state;

	if (argmin->centers_side == NO_SIDE)
		return run_pairwise(cx, call, &argmin->distances.tensor) &&
			   argmin->reader.op->run(cx, &argmin->reader, result);

	const Tensor *points = &call->args[1 - argmin->centers_side]->tensor;

	ASSERT(result->dtype == DT_i64 &&
		   result->count == row_count_of(points) * GREATER(call->rows, 1));
	/* A number has its room already. */
	TRY(argmin->reader.op == &operator_argmin || tensor_allocate(cx, result));
	return nearest_centers(cx, argmin->metric, call->args[argmin->centers_side], row_of(points, 0),
						   result->count, result->data, NULL);
}

static bool
can_batch_argmin(const Call *call)
{
	int side = ((const Argmin *) call->state)->centers_side;

	return side != NO_SIDE && !call->args[side]->is_batched;
}

#define PAIRWISE_PARAMETERS PARAMETER(a, TENSOR), PARAMETER(b, TENSOR), OPTIONAL(metric, TEXT)

#define MERGED_ARGMIN(reader, ...)                                                             \
	{                                                                                          \
		.name = #reader, .kind = OPERATOR_OTHER, PARAMETERS(PAIRWISE_PARAMETERS, __VA_ARGS__), \
		.detail = &operator_##reader, .state_size = sizeof(Argmin), .infer = infer_argmin,     \
		.run = run_argmin, .batch = run_argmin, .can_batch = can_batch_argmin,                 \
		.batches_as_product = true                                                             \
	}

static const Operator merged_whole = MERGED_ARGMIN(argmin, );
static const Operator merged_along =
	MERGED_ARGMIN(argmin_along, PARAMETER(axes, LIST), OPTIONAL(keepdims, FLAG));

static const Operator *
merge_with_argmin(const Operator *reader)
{
	return reader == &operator_argmin		  ? &merged_whole
		   : reader == &operator_argmin_along ? &merged_along
											  : NULL;
}

OPERATOR(pairwise_distance) = {
	.name = "pairwise_distance",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PAIRWISE_PARAMETERS),
	.cost = 2,
	.state_size = sizeof(Metric),
	.infer = infer_pairwise,
	.run = run_pairwise,
	.merged_with = merge_with_argmin,
};
