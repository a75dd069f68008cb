/*
 * What all reductions share. A reduction describes itself in a Reduction, and REDUCTION() makes its
 * two operators from that: name(t, options) gives a number for the whole tensor, and
 * name_along(t, axes, keepdims, options) gives a tensor.
 */
#pragma once

#include "core/ops/reduce/fold.h"

typedef struct Reduction
{
	/* The dtype of the result along axes, given the argument's. */
	DType (*result_dtype)(DType dtype);
	/* The dtype of the number for a whole tensor: float64, int64 or bool. */
	DType number_dtype;
	/* Writes a total for each output of the group. `options` are the arguments that are its own. */
	bool (*reduce)(Reducer *reducer, const Operand *const *options, void *totals);
	/* Whether a result of int64 or uint64 has totals of that dtype. All others are float64. */
	bool has_exact_totals;
	/* Whether `reduce` needs each output's elements in memory, side by side. */
	bool needs_lines;
} Reduction;

/* The state of a call. */
typedef struct ReductionPlan
{
	AxisSet axes;
	DType total_dtype;
	const Operand *const *options;
} ReductionPlan;

/* For a reduction with parameters of its own design. `axes` is NULL for the whole tensor. */
bool reduction_infer(Context *cx, const Call *call, const Operand *const *options,
					 const Shape *axes, bool keepdims, Operand *result);
bool reduction_infer_whole(Context *cx, const Call *call, Operand *result);
bool reduction_infer_along(Context *cx, const Call *call, Operand *result);
bool reduction_run(Context *cx, const Call *call, Tensor *result);

#define REDUCTION_FIELDS(label, reduction, time)                                        \
	.name = #label, .kind = OPERATOR_REDUCTION, .detail = &(reduction), .cost = (time), \
	.state_size = sizeof(ReductionPlan), .run = reduction_run, .batch = reduction_run

/* The arguments after the cost are the parameters of its options. */
#define REDUCTION(label, reduction, time, ...)                                         \
	OPERATOR(label) = {REDUCTION_FIELDS(label, reduction, time),                       \
					   PARAMETERS(PARAMETER(t, TENSOR), __VA_ARGS__),                  \
					   .infer = reduction_infer_whole};                                \
	OPERATOR(label##_along) = {REDUCTION_FIELDS(label##_along, reduction, time),       \
							   PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(axes, LIST), \
										  OPTIONAL(keepdims, FLAG), __VA_ARGS__),      \
							   .infer = reduction_infer_along}

/* The option that most reductions have first. */
#define SKIP_NAN OPTIONAL(skip_nan, FLAG)

static inline bool
skips_nan(const Reducer *reducer, const Operand *const *options)
{
	return option_or(options[0], false) != 0 && dtype_is_float(reducer->stream->tensor->dtype);
}

/* The reduced axes of the call's stream. In a batch that has the rows as a leading axis. */
static inline AxisSet
reduced_axes(const Call *call)
{
	return ((const ReductionPlan *) call->state)->axes << (call->rows > 0 ? 1 : 0);
}
