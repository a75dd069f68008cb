/* Element-wise comparisons that stay exact where no dtype holds both operands. */
#include "core/ops/elementwise/comparisons.h"

#include "core/base/operation.h"
#include "core/ops/promotion.h"

/* From here on, float64 does not hold every integer. */
#define FIRST_INEXACT 0x1p53

static bool
is_wide_integer(DType dtype)
{
	return dtype == DT_i64 || dtype == DT_u64;
}

/* NULL if neither is weak. */
static const Operand *
weak_operand(const Call *call)
{
	const Operand *a = call->args[0];
	const Operand *b = call->args[1];

	return operand_is_weak(a, b) ? a : operand_is_weak(b, a) ? b : NULL;
}

bool
comparison_is_exceptional(const Kernels *kernels, const Call *call)
{
	const Operand *weak = weak_operand(call);
	DType promoted = promote_operands(call->args[0], call->args[1]);
	bool may_round = promoted == DT_f64 && (is_wide_integer(call->args[0]->tensor.dtype) ||
											is_wide_integer(call->args[1]->tensor.dtype));

	if (operation_info[call->op->variant].rule == RULE_TOLERANCE)
		promoted = dtype_real(promoted);
	for (size_t row = 0; weak != NULL && row < (weak->is_batched ? call->rows : 1); row++)
	{
		Element converted;

		if (kernels_cast(kernels, &converted, promoted, tensor_at(&weak->tensor, row),
						 weak->tensor.dtype, 1) != 0 ||
			(may_round && fabs(converted.as_f64) >= FIRST_INEXACT))
			return true;
	}
	return false;
}

DType
comparison_dtype(const Compiler *compiler, const Call *call, DType promoted)
{
	if (!compiling_exception(compiler))
		return promoted;
	return dtype_promote(call->args[0]->tensor.dtype, call->args[1]->tensor.dtype);
}

/* The comparison's answer when the operand on `lesser_side` is the lesser. */
static Slot
compile_answer(Compiler *compiler, Operation operation, int lesser_side)
{
	const i8 sample[] = {lesser_side == 0 ? -1 : 0, lesser_side == 0 ? 0 : -1};
	b8 answer = 0;

	kernel_for_operation(compiler_kernels(compiler), operation,
						 DT_i8)(&answer, (const void *[]){&sample[0], &sample[1]}, 1);
	return compile_constant(compiler, DT_b8, answer);
}

static Slot
compile_test(Compiler *compiler, Operation operation, Slot a, Slot b)
{
	return compile_operation(compiler, operation, a.dtype, DT_b8, (Slot[MAX_ARITY]){a, b});
}

static Slot
compile_choice(Compiler *compiler, Slot condition, Slot if_true, Slot if_false)
{
	return compile_operation(compiler, OP_if_else, DT_u8, DT_b8,
							 (Slot[MAX_ARITY]){condition, if_true, if_false});
}

/* A negative number is less than any uint64. The others convert to uint64 exactly. */
static Slot
compare_signed_with_uint64(Compiler *compiler, Operation operation, int signed_side)
{
	Slot both[] = {compile_argument_as_it_is(compiler, 0), compile_argument_as_it_is(compiler, 1)};
	Slot is_negative = compile_test(compiler, OP_less, both[signed_side],
									compile_constant(compiler, both[signed_side].dtype, 0));

	both[signed_side] = compile_cast(compiler, both[signed_side], DT_u64, CAST_ROUND);

	Slot unsigned_answer = compile_test(compiler, operation, both[0], both[1]);

	return compile_choice(compiler, is_negative, compile_answer(compiler, operation, signed_side),
						  unsigned_answer);
}

/*
 * Rounding the integer to float64 keeps the order, unless it makes the two equal. The float is then
 * a whole number, and they are compared as integers. The exception is a float just past the
 * integer's dtype, which is the greater.
 */
static Slot
compare_integer_with_float(Compiler *compiler, Operation operation, int integer_side)
{
	Slot integer = compile_argument_as_it_is(compiler, integer_side);
	Slot real = compile_argument(compiler, 1 - integer_side, DT_f64, DT_f64, CAST_ROUND);
	Slot reals[] = {real, real};
	Slot integers[] = {integer, integer};

	reals[integer_side] = compile_cast(compiler, integer, DT_f64, CAST_ROUND);
	integers[1 - integer_side] = compile_cast(compiler, real, integer.dtype, CAST_ROUND);

	Slot limit = compile_constant(compiler, DT_f64, integer.dtype == DT_i64 ? 0x1p63 : 0x1p64);
	Slot fits = compile_test(compiler, OP_less, real, limit);
	Slot as_integers = compile_test(compiler, operation, integers[0], integers[1]);
	Slot if_tied = compile_choice(compiler, fits, as_integers,
								  compile_answer(compiler, operation, integer_side));
	Slot is_tied = compile_test(compiler, OP_equal, reals[0], reals[1]);

	return compile_choice(compiler, is_tied, if_tied,
						  compile_test(compiler, operation, reals[0], reals[1]));
}

bool
compile_exact_comparison(Compiler *compiler, const Call *call, DType dtype, Slot *result)
{
	Operation operation = (Operation) call->op->variant;
	DType a = call->args[0]->tensor.dtype;
	DType b = call->args[1]->tensor.dtype;

	if (dtype != DT_f64 || (!is_wide_integer(a) && !is_wide_integer(b)) ||
		(weak_operand(call) != NULL && !compiling_exception(compiler)))
		return false;
	if (dtype_is_float(a) || dtype_is_float(b))
		*result = compare_integer_with_float(compiler, operation, dtype_is_float(a) ? 1 : 0);
	else
		*result = compare_signed_with_uint64(compiler, operation, a == DT_u64 ? 1 : 0);
	return true;
}
