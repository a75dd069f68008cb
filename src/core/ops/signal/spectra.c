/* Fourier transforms along an axis: rfft, irfft and power_spectrum. */
#include "core/graph/operator.h"
#include "core/ops/lines.h"
#include "core/ops/promotion.h"
#include "core/ops/signal/real_fft.h"

/* For the dtype and shape of the signals. A tensor without lines needs no transform. */
static bool
check_transform(Context *cx, const Tensor *signals, int axis)
{
	for (int i = 0; i < signals->shape.rank; i++)
		if (signals->shape.lengths[i] == 0)
			return true;
	return real_fft_check_length(cx, signals->dtype, (size_t) signals->shape.lengths[axis]);
}

/* Turns the dtype and shape of signals into those of their spectra. */
static bool
infer_spectra(Context *cx, int axis, Tensor *tensor)
{
	i32 *length = &tensor->shape.lengths[axis];

	if (*length == 0)
		return FAIL(cx, STATUS_DATA, "cannot transform along an empty axis of shape %s",
					shape_text(&tensor->shape).text);
	tensor->dtype = dtype_of_signal(tensor->dtype);
	TRY(check_transform(cx, tensor, axis));
	*length = (i32) spectrum_bins((size_t) *length);
	return true;
}

static bool
run_rfft(Context *cx, const Call *call, Tensor *results)
{
	const Tensor *source = &call->args[0]->tensor;
	DType dtype = dtype_of_signal(source->dtype);
	Tensor *re = &results[0];
	Tensor *im = &results[1];
	Lines lines;
	RealFft plan;

	TRY(lines_open(cx, source, option_i32(call->args[1], -1), &lines));

	size_t bins = spectrum_bins(lines.length);

	TRY(lines_new(cx, &lines, dtype, bins, re));
	TRY(lines_new(cx, &lines, dtype, bins, im));
	TRY(lines.count == 0 || real_fft_open(cx, call->state, dtype, lines.length, &plan));
	for (size_t line = 0; line < lines.count; line++)
		TRY(real_fft_forward(
			cx, &plan, tensor_at(&lines.tensor, line * lines.length), source->dtype,
			(ComplexArray){tensor_at(re, line * bins), tensor_at(im, line * bins)}));
	return lines_close(cx, &lines, re) && lines_close(cx, &lines, im);
}

static bool
infer_power_spectrum(Context *cx, const Call *call, Operand *result)
{
	int axis = 0;

	return call_axis(cx, call, 1, -1, &axis) && infer_spectra(cx, axis, &result->tensor);
}

static bool
run_power_spectrum(Context *cx, const Call *call, Tensor *result)
{
	Tensor source = call_tensor(call, 0);
	int axis = 0;
	Lines lines;
	RealFft plan;

	TRY(call_axis(cx, call, 1, -1, &axis) && lines_open(cx, &source, axis, &lines));

	size_t bins = spectrum_bins(lines.length);

	TRY(lines_new(cx, &lines, result->dtype, bins, result));
	TRY(lines.count == 0 || real_fft_open(cx, call->state, result->dtype, lines.length, &plan));
	for (size_t line = 0; line < lines.count; line++)
		TRY(real_fft_power(cx, &plan, tensor_at(&lines.tensor, line * lines.length), source.dtype,
						   tensor_at(result, line * bins)));
	return lines_close(cx, &lines, result);
}

#define TRANSFORM_FIELDS \
	.kind = OPERATOR_OTHER, .cost = 10, .state_size = sizeof(KeptMemory), .keeps_memory = true

static bool
infer_rfft(Context *cx, const Call *call, Operand *result)
{
	int index = 0;

	return call_chosen_result(cx, call, &index) && infer_power_spectrum(cx, call, result);
}

OPERATOR(rfft) = {
	.name = "rfft",
	SEVERAL_RESULTS(2, run_rfft, PARAMETER(t, TENSOR), OPTIONAL(axis, INTEGER)),
	TRANSFORM_FIELDS,
	.infer = infer_rfft,
};

OPERATOR(power_spectrum) = {
	.name = "power_spectrum",
	PARAMETERS(PARAMETER(t, TENSOR), OPTIONAL(axis, INTEGER)),
	TRANSFORM_FIELDS,
	.infer = infer_power_spectrum,
	.run = run_power_spectrum,
	.batch = run_power_spectrum,
};

static bool
infer_irfft(Context *cx, const Call *call, Operand *result)
{
	const Tensor *re = &call->args[0]->tensor;
	const Tensor *im = &call->args[1]->tensor;
	i32 length = option_i32(call->args[2], 0);
	int axis = 0;

	if (!shape_equal(&re->shape, &im->shape))
		return FAIL(cx, STATUS_DATA, "the real and imaginary parts differ in shape: %s and %s",
					shape_text(&re->shape).text, shape_text(&im->shape).text);
	TRY(call_axis(cx, call, 3, -1, &axis));
	if (length < 1)
		return FAIL(cx, STATUS_PARAMETER, "the length of irfft must be positive, not %d", length);
	result->tensor.dtype = dtype_of_signal(dtype_promote(re->dtype, im->dtype));
	result->tensor.shape.lengths[axis] = length;
	return shape_check(cx, &result->tensor.shape, result->tensor.dtype) &&
		   check_transform(cx, &result->tensor, axis);
}

static bool
run_irfft(Context *cx, const Call *call, Tensor *result)
{
	Tensor parts[] = {call_tensor(call, 0), call_tensor(call, 1)};
	size_t length = (size_t) option_i32(call->args[2], 0);
	int axis = 0;
	Lines re;
	Lines im;
	RealFft plan;

	TRY(call_axis(cx, call, 3, -1, &axis));
	TRY(lines_open(cx, &parts[0], axis, &re) && lines_open(cx, &parts[1], axis, &im));
	TRY(lines_new(cx, &re, result->dtype, length, result));
	TRY(result->count == 0 || real_fft_open(cx, call->state, result->dtype, length, &plan));
	for (size_t line = 0; line * length < result->count; line++)
	{
		GivenSpectrum spectrum = {
			{tensor_at(&re.tensor, line * re.length), tensor_at(&im.tensor, line * im.length)},
			re.tensor.dtype,
			im.tensor.dtype,
			re.length};

		TRY(real_fft_inverse(cx, &plan, &spectrum, tensor_at(result, line * length)));
	}
	return lines_close(cx, &re, result);
}

static bool
can_batch_irfft(const Call *call)
{
	return call->args[0]->is_batched && call->args[1]->is_batched;
}

OPERATOR(irfft) = {
	.name = "irfft",
	PARAMETERS(PARAMETER(re, TENSOR), PARAMETER(im, TENSOR), PARAMETER(length, INTEGER),
			   OPTIONAL(axis, INTEGER)),
	TRANSFORM_FIELDS,
	.infer = infer_irfft,
	.run = run_irfft,
	.batch = run_irfft,
	.can_batch = can_batch_irfft,
};
