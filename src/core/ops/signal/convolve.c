/* convolve: a kernel slid along one axis. */
#include "core/ops/choice.h"
#include "core/ops/lines.h"
#include "core/ops/promotion.h"
#include "core/ops/signal/convolution.h"

enum
{
	MODE_FULL,
	MODE_SAME,
	MODE_VALID
};
static const char *const modes[] = {"full", "same", "valid", NULL};

typedef struct ConvolveState
{
	KeptMemory plan;
	/* Where the result starts in the full convolution. */
	size_t first;
} ConvolveState;

static bool
infer_convolve(Context *cx, const Call *call, Operand *result)
{
	ConvolveState *state = call->state;
	const Tensor *source = &call->args[0]->tensor;
	const Tensor *kernel = &call->args[1]->tensor;
	int mode = MODE_FULL;
	int axis = 0;

	TRY(call_choice(cx, call, 2, modes, &mode));
	TRY(call_axis(cx, call, 3, -1, &axis));
	if (kernel->shape.rank != 1 || kernel->count == 0)
		return FAIL(cx, STATUS_DATA,
					"the kernel of convolve must be a vector that is not empty, not shape %s",
					shape_text(&kernel->shape).text);

	i32 *length = &result->tensor.shape.lengths[axis];
	i32 taps = kernel->shape.lengths[0];
	i32 shorter = LESSER(*length, taps);

	if (*length == 0)
		return FAIL(cx, STATUS_DATA, "cannot convolve along an empty axis of shape %s",
					shape_text(&source->shape).text);
	state->first = (size_t) (mode == MODE_FULL	 ? 0
							 : mode == MODE_SAME ? (taps - 1) / 2
												 : shorter - 1);
	if (mode != MODE_SAME)
		*length += taps - 1 - 2 * (i32) state->first;
	result->tensor.dtype = product_dtype(source->dtype, kernel->dtype);
	return source->count == 0 || convolution_check_size(cx, (size_t) shorter, (size_t) *length);
}

static bool
run_convolve(Context *cx, const Call *call, Tensor *result)
{
	ConvolveState *state = call->state;
	Tensor source = call_tensor(call, 0);
	int axis = 0;
	Lines lines;

	TRY(call_axis(cx, call, 3, -1, &axis) && lines_open(cx, &source, axis, &lines));

	Convolution convolution = {.lines = &lines.tensor,
							   .line_length = lines.length,
							   .kernel = &call->args[1]->tensor,
							   .first = state->first,
							   .count = (size_t) result->shape.lengths[axis],
							   .result = result};

	TRY(lines_new(cx, &lines, result->dtype, convolution.count, result));
	TRY(lines.count == 0 || convolve_lines(cx, &state->plan, &convolution));
	return lines_close(cx, &lines, result);
}

OPERATOR(convolve) = {
	.name = "convolve",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(kernel, TENSOR), OPTIONAL(mode, TEXT),
			   OPTIONAL(axis, INTEGER)),
	.cost = 8,
	.state_size = sizeof(ConvolveState),
	.keeps_memory = true,
	.infer = infer_convolve,
	.run = run_convolve,
	.batch = run_convolve,
};
