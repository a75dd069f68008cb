/* Tensors of one value, with another tensor's shape. */
#include "core/graph/operator.h"

/* The last parameter of each is the dtype. */
static bool
infer_fill(Context *cx, const Call *call, Operand *result)
{
	result->tensor.dtype = (DType) option_or(call->args[call->arg_count - 1], result->tensor.dtype);
	return true;
}

/* The variant says whether the value may be NaN or infinite. */
static bool
run_given_value(Context *cx, const Call *call, Tensor *result)
{
	return number_to_fill(cx, &call->args[1]->number, result->dtype, call->op->variant != 0,
						  result->data);
}

/* The variant is the value. */
static bool
run_own_value(Context *cx, const Call *call, Tensor *result)
{
	Number value = number_from_i64(call->op->variant);

	return number_to_fill(cx, &value, result->dtype, false, result->data);
}

#define FILL(label, function, which, ...)                                     \
	OPERATOR(label) = {                                                       \
		.name = #label,                                                       \
		.kind = OPERATOR_FILL,                                                \
		PARAMETERS(PARAMETER(t, HEADER), __VA_ARGS__ NULLABLE(dtype, DTYPE)), \
		.variant = (which),                                                   \
		.infer = infer_fill,                                                  \
		.run = (function),                                                    \
	}

FILL(fill_like, run_given_value, false, PARAMETER(value, NUMBER), );
FILL(full_like, run_given_value, true, PARAMETER(value, NUMBER), );
FILL(zeros_like, run_own_value, 0, );
FILL(ones_like, run_own_value, 1, );
