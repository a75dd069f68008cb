/* The shape of a reduction's result, and running one over the groups of its outputs. */
#include "core/ops/reduction.h"

#include "core/base/integers.h"
#include "core/reduce/lines.h"

bool
reduction_infer(Context *cx, const Call *call, const Operand *const *options, const Shape *axes,
				bool keepdims, Operand *result)
{
	const Reduction *reduction = call->op->detail;
	const Tensor *source = &call->args[0]->tensor;
	ReductionPlan *plan = call->state;
	DType dtype = reduction->result_dtype(source->dtype);
	Shape *shape = &result->tensor.shape;

	*plan = (ReductionPlan){
		EVERY_AXIS, reduction->has_exact_totals && dtype_exceeds_f64(dtype) ? dtype : DT_f64,
		options};
	if (axes == NULL)
	{
		infer_number(result, reduction->number_dtype);
		return true;
	}
	TRY(axis_set_of(cx, source->shape.rank, axes, &plan->axes));
	result->tensor.dtype = dtype;
	shape->rank = 0;
	for (int axis = 0; axis < source->shape.rank; axis++)
		if ((plan->axes >> axis & 1) == 0)
			shape->lengths[shape->rank++] = source->shape.lengths[axis];
		else if (keepdims)
			shape->lengths[shape->rank++] = 1;
	return true;
}

bool
reduction_infer_whole(Context *cx, const Call *call, Operand *result)
{
	return reduction_infer(cx, call, call->args + 1, NULL, false, result);
}

bool
reduction_infer_along(Context *cx, const Call *call, Operand *result)
{
	return reduction_infer(cx, call, call->args + 3, &call->args[1]->tensor.shape,
						   option_or(call->args[2], false) != 0, result);
}

/* Reduces the present group into totals of another dtype than the result's, and converts them. */
static __attribute__((noinline)) bool
reduce_and_convert(Reducer *reducer, const Call *call, const Tensor *result)
{
	const ReductionPlan *plan = call->state;
	Element totals[MAX_GROUP_OUTPUTS];

	TRY(((const Reduction *) call->op->detail)->reduce(reducer, plan->options, totals));
	/* Only the number for a whole tensor is float64 when its total is an integer. */
	if (plan->total_dtype != DT_f64)
		for (size_t i = 0; i < reducer->count; i++)
			TRY(element_to_f64(reducer->cx, plan->total_dtype, &totals[i],
							   "Give an axis or a list of axes, and the result is an exact tensor.",
							   tensor_at(result, reducer->first + i)));
	else
		kernels_cast(reducer->cx->host->kernels, tensor_at(result, reducer->first), result->dtype,
					 totals, DT_f64, reducer->count);
	return true;
}

static __attribute__((noinline)) bool
gather_lines(Context *cx, Stream *stream, AxisSet *axes)
{
	Tensor whole;

	TRY(stream_build(cx, stream, &whole));
	stream->runner = NULL;
	return tensor_axes_to_end(cx, &whole, axes, &stream->tensor);
}

bool
reduction_run(Context *cx, const Call *call, Tensor *result)
{
	const Reduction *reduction = call->op->detail;
	const ReductionPlan *plan = call->state;
	Stream stream = call_stream(call);
	AxisSet axes = reduced_axes(call);
	Reducer reducer;

	TRY(plan->axes == EVERY_AXIS || tensor_allocate(cx, result));
	TRY(!reduction->needs_lines || gather_lines(cx, &stream, &axes));
	reducer_start(&reducer, cx, &stream, axes);

	/* An empty group is reduced too, so that bad options and the minimum of nothing are refused. */
	reducer_next_group(&reducer);
	do
		TRY(plan->total_dtype == result->dtype
				? reduction->reduce(&reducer, plan->options, tensor_at(result, reducer.first))
				: reduce_and_convert(&reducer, call, result));
	while (reducer.first + reducer.count < reducer.outputs && reducer_next_group(&reducer));
	return true;
}
