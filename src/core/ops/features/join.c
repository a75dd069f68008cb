/* tensor_features, which joins the columns of a row into one float32 vector. */
#include "core/base/convert.h"
#include "core/graph/operator.h"

static bool
infer_features(Context *cx, const Call *call, Operand *result)
{
	i64 length = 0;

	for (int i = 0; i < call->arg_count; i++)
		length += (i64) call->args[i]->tensor.count;
	result->tensor.dtype = DT_f32;
	result->tensor.shape.rank = 0;
	return shape_append(cx, &result->tensor.shape, length);
}

static bool
run_features(Context *cx, const Call *call, Tensor *result)
{
	TRY(tensor_allocate(cx, result));

	f32 *out = result->data;

	for (size_t row = 0; row < GREATER(call->rows, 1); row++)
		for (int i = 0; i < call->arg_count; i++)
		{
			const Tensor *feature = &call->args[i]->tensor;
			size_t count = feature->count;
			size_t start = call->args[i]->is_batched ? row * count : 0;

			if (feature->dtype == DT_f32 && count == 1)
				*out = ((const f32 *) feature->data)[start];
			else
				TRY(convert_elements(cx, out, DT_f32, tensor_at(feature, start), feature->dtype,
									 count, CAST_EXPLICIT));
			out += count;
		}
	return true;
}

static bool
takes_any_batch(const Call *call)
{
	return true;
}

OPERATOR(tensor_features) = {
	.name = "tensor_features",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(columns, FEATURE, .if_null = NULL_HAS_NO_LENGTH, .is_variadic = true)),
	.infer = infer_features,
	.run = run_features,
	.batch = run_features,
	.can_batch = takes_any_batch,
};
