/* fill_nan, which replaces each NaN with the element of another tensor at its place. */
#include "core/executor/compile.h"

static bool
infer_fill_nan(Context *cx, const Call *call, Operand *result)
{
	Shape *shape = &result->tensor.shape;

	return shape_broadcast(cx, shape, &call->args[1]->tensor.shape, shape);
}

/* This is nan_to_num, with each infinity as its own replacement. */
static Slot
compile_fill_nan(Compiler *compiler, const Call *call, const Tensor *result)
{
	DType computed = dtype_computed_in(result->dtype);
	Slot in[MAX_ARITY];

	if (!dtype_is_float(result->dtype))
		return compile_argument_as_it_is(compiler, 0);
	for (int i = 0; i < 2; i++)
		in[i] = compile_argument(compiler, i, result->dtype, computed, CAST_EXPLICIT);
	in[2] = compile_constant(compiler, computed, INFINITY);
	in[3] = compile_constant(compiler, computed, -INFINITY);
	return compile_cast(compiler,
						compile_operation(compiler, OP_nan_to_num, computed, computed, in),
						result->dtype, CAST_ROUND);
}

OPERATOR(fill_nan) = {
	.name = "fill_nan",
	.kind = OPERATOR_ELEMENTWISE,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(fill, INDICES)),
	.infer = infer_fill_nan,
	.compile = compile_fill_nan,
};
