/* Running sums, running products and differences along an axis. */
#include "core/base/convert.h"
#include "core/executor/stream.h"
#include "core/ops/lines.h"

#define ACCUMULATE_INTEGERS(T)                                                      \
	for (size_t i = 0; i < count; i++)                                              \
	{                                                                               \
		overflow |= product ? __builtin_mul_overflow(last.T, values[i].T, &last.T)  \
							: __builtin_add_overflow(last.T, values[i].T, &last.T); \
		values[i] = last;                                                           \
	}

/* Carries `total` on through the values, in place. False if an integer overflows. */
static bool
accumulate(DType dtype, bool product, Element *total, Element *values, size_t count)
{
	Element last = *total;
	bool overflow = false;

	if (dtype == DT_i64)
		ACCUMULATE_INTEGERS(as_i64)
	else if (dtype == DT_u64)
		ACCUMULATE_INTEGERS(as_u64)
	else
	{
		f64 real = last.as_f64;

		for (size_t i = 0; i < count; i++)
			values[i].as_f64 = real = product ? real * values[i].as_f64 : real + values[i].as_f64;
		last.as_f64 = real;
	}
	*total = last;
	return !overflow;
}

static bool
infer_running(Context *cx, const Call *call, Operand *result)
{
	int axis = 0;

	result->tensor.dtype = dtype_summed(result->tensor.dtype);
	return call_axis(cx, call, 1, -1, &axis);
}

static bool
run_running(Context *cx, const Call *call, Tensor *result)
{
	const Kernels *kernels = cx->host->kernels;
	Tensor source = call_tensor(call, 0);
	bool product = call->op->variant == OP_multiply;
	DType dtype = result->dtype;
	DType wide = dtype_is_float(dtype) ? DT_f64 : dtype;
	int axis = 0;
	Element values[STREAM_BLOCK];
	Element total = {.as_u64 = 0};
	size_t left = 0;
	Lines lines;

	TRY(call_axis(cx, call, 1, -1, &axis));
	TRY(lines_open(cx, &source, axis, &lines) &&
		lines_new(cx, &lines, dtype, lines.length, result));
	for (size_t done = 0; done < result->count; done += STREAM_BLOCK)
	{
		size_t count = LESSER(STREAM_BLOCK, result->count - done);

		TRY(context_continue(cx));
		kernels_cast(kernels, values, wide, tensor_at(&lines.tensor, done), source.dtype, count);
		/* `left` elements of the present line are yet to come. */
		for (size_t at = 0, taken = 0; at < count; at += taken, left -= taken)
		{
			if (left == 0)
			{
				total = values[at++];
				left = lines.length - 1;
			}
			taken = LESSER(left, count - at);
			if (!accumulate(wide, product, &total, values + at, taken))
				return fail_overflow(cx, product ? "running product" : "running sum", dtype);
		}
		kernels_cast(kernels, tensor_at(result, done), dtype, values, wide, count);
	}
	return lines_close(cx, &lines, result);
}

#define RUNNING(label, operation)                                  \
	OPERATOR(label) = {                                            \
		.name = #label,                                            \
		.kind = OPERATOR_OTHER,                                    \
		PARAMETERS(PARAMETER(t, TENSOR), OPTIONAL(axis, INTEGER)), \
		.variant = (operation),                                    \
		.cost = 8,                                                 \
		.infer = infer_running,                                    \
		.run = run_running,                                        \
		.batch = run_running,                                      \
	}

RUNNING(cumsum, OP_add);
RUNNING(cumprod, OP_multiply);

/* `count` elements of `source` from `start` on, as `dtype`. */
static const void *
read_as(const Kernels *kernels, const Tensor *source, size_t start, size_t count, DType dtype,
		void *buffer)
{
	if (source->dtype == dtype)
		return tensor_at(source, start);
	kernels_cast(kernels, buffer, dtype, tensor_at(source, start), source->dtype, count);
	return buffer;
}

static bool
infer_diff(Context *cx, const Call *call, Operand *result)
{
	Tensor *value = &result->tensor;
	int axis = 0;

	TRY(call_axis(cx, call, 1, -1, &axis));
	value->dtype = value->dtype == DT_b8 ? DT_i64 : value->dtype;
	value->shape.lengths[axis] = GREATER(value->shape.lengths[axis] - 1, 0);
	return true;
}

static bool
run_diff(Context *cx, const Call *call, Tensor *result)
{
	const Kernels *kernels = cx->host->kernels;
	const Tensor *source = &call->args[0]->tensor;
	DType dtype = result->dtype;
	DType working = dtype_computed_in(dtype);
	Shape shape = result->shape;
	Element earlier[STREAM_BLOCK];
	Element later[STREAM_BLOCK];
	int along = 0;

	TRY(call_axis(cx, call, 1, -1, &along) && tensor_allocate(cx, result));

	/* At each position of the outer axes, both operands are contiguous, and start `inner` apart. */
	size_t inner = shape_span(&shape, along + 1, shape.rank);
	size_t run = inner * (size_t) shape.lengths[along];

	for (size_t done = 0, count = 0; run > 0 && done < result->count; done += count)
	{
		size_t start = done + done / run * inner;

		count = LESSER(STREAM_BLOCK, run - done % run);

		const void *in[MAX_ARITY] = {read_as(kernels, source, start + inner, count, working, later),
									 read_as(kernels, source, start, count, working, earlier)};
		void *out = working == dtype ? tensor_at(result, done) : later;

		in[2] = in[3] = in[0];
		TRY(context_continue(cx));
		if (kernel_for_operation(kernels, OP_subtract, working)(out, in, count) != 0)
			return fail_overflow(cx, "difference", dtype);
		if (working != dtype)
			kernels_cast(kernels, tensor_at(result, done), dtype, out, working, count);
	}
	return true;
}

OPERATOR(diff) = {
	.name = "diff",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), OPTIONAL(axis, INTEGER)),
	.infer = infer_diff,
	.run = run_diff,
	.batch = run_diff,
};
