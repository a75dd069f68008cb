/* Converting a tensor to another dtype, by name or by a type modifier. */
#include "core/executor/compile.h"
#include "core/formats/typmod.h"

static bool
infer_astype(Context *cx, const Call *call, Operand *result)
{
	result->tensor.dtype = (DType) option_or(call->args[1], DT_NONE);
	return true;
}

static Slot
compile_astype(Compiler *compiler, const Call *call, const Tensor *result)
{
	Slot source = compile_argument_as_it_is(compiler, 0);

	if (option_or(call->args[2], false) != 0)
		return compile_saturating_cast(compiler, source, result->dtype, CAST_ROUND);
	return compile_cast(compiler, source, result->dtype, CAST_EXPLICIT);
}

OPERATOR(astype) = {
	.name = "astype",
	.kind = OPERATOR_ELEMENTWISE,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(dtype, DTYPE), OPTIONAL(saturate, FLAG)),
	.infer = infer_astype,
	.compile = compile_astype,
};

static bool
infer_coerce(Context *cx, const Call *call, Operand *result)
{
	Modifier modifier;

	TRY(typmod_decode(cx, (i32) option_or(call->args[1], -1), &modifier));
	if (modifier.dtype != DT_NONE)
		result->tensor.dtype = modifier.dtype;
	return modifier_check_shape(cx, &modifier, &result->tensor.shape);
}

static Slot
compile_coerce(Compiler *compiler, const Call *call, const Tensor *result)
{
	return compile_cast(compiler, compile_argument_as_it_is(compiler, 0), result->dtype,
						option_or(call->args[2], false) != 0 ? CAST_EXPLICIT : CAST_ASSIGN);
}

OPERATOR(coerce) = {
	.name = "coerce",
	.kind = OPERATOR_ELEMENTWISE,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(typmod, INTEGER), OPTIONAL(is_explicit, FLAG)),
	.infer = infer_coerce,
	.compile = compile_coerce,
};
