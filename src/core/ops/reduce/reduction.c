/* The shape of a reduction's result, and running one over the groups of its outputs. */
#include "core/ops/reduce/reduction.h"

#include "core/base/integers.h"
#include "core/ops/lines.h"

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
	/* One position or count fits, and is not worth a kernel's set-up. */
	else if (reducer->outputs == 1 && result->dtype == DT_i64)
		*(i64 *) result->data = (i64) totals[0].as_f64;
	else
		kernels_cast(reducer->cx->host->kernels, tensor_at(result, reducer->first), result->dtype,
					 totals, DT_f64, reducer->count);
	return true;
}

static __attribute__((noinline)) bool
gather_lines(Context *cx, Stream *stream, AxisSet *axes, Tensor *lines)
{
	Tensor whole;

	TRY(stream_build(cx, stream, &whole));
	*stream = (Stream){lines, NULL};
	return tensor_axes_to_end(cx, &whole, axes, lines);
}

static inline bool
reduce_group(Reducer *reducer, const Call *call, const Tensor *result)
{
	const Reduction *reduction = call->op->detail;
	const ReductionPlan *plan = call->state;

	return plan->total_dtype == result->dtype
			   ? reduction->reduce(reducer, plan->options, tensor_at(result, reducer->first))
			   : reduce_and_convert(reducer, call, result);
}

bool
reduction_run(Context *cx, const Call *call, Tensor *result)
{
	const Reduction *reduction = call->op->detail;
	const ReductionPlan *plan = call->state;
	Tensor batch;
	Tensor lines;
	Stream stream = call_stream(call, &batch);
	AxisSet axes = reduced_axes(call);
	Reducer reducer;

	TRY(plan->axes == EVERY_AXIS || tensor_allocate(cx, result));
	TRY(!reduction->needs_lines || gather_lines(cx, &stream, &axes, &lines));
	if (axes == EVERY_AXIS && stream.tensor->count > 1)
	{
		reducer_start_lines(&reducer, cx, &stream, 1, stream.tensor->count);
		reducer_next_group(&reducer);
		return reduce_group(&reducer, call, result);
	}
	reducer_start(&reducer, cx, &stream, axes);

	/* An empty group is reduced too, so that bad options and the minimum of nothing are refused. */
	reducer_next_group(&reducer);
	do
		TRY(reduce_group(&reducer, call, result));
	while (reducer.first + reducer.count < reducer.outputs && reducer_next_group(&reducer));
	return true;
}
