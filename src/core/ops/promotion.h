/* How the operands of a call settle on the dtype of its result. */
#pragma once

#include "core/base/operand.h"

/*
 * Whether `operand` lends only its kind when it meets `other`: numbers yield to rank 0, and that to
 * more.
 */
static inline bool
operand_is_weak(const Operand *operand, const Operand *other)
{
	if (operand->kind == OPERAND_NUMBER || other->kind == OPERAND_NUMBER)
		return other->kind != OPERAND_NUMBER;
	return operand->tensor.shape.rank == 0 && other->tensor.shape.rank > 0;
}

static inline DType
promote_operands(const Operand *a, const Operand *b)
{
	if (operand_is_weak(a, b))
		return dtype_promote_weak(b->tensor.dtype, a->tensor.dtype);
	if (operand_is_weak(b, a))
		return dtype_promote_weak(a->tensor.dtype, b->tensor.dtype);
	return dtype_promote(a->tensor.dtype, b->tensor.dtype);
}

static inline DType
product_dtype(DType a, DType b)
{
	return dtype_is_float(a) || dtype_is_float(b) ? dtype_promote(a, b) : DT_i64;
}

/* The dtype of a spectrum or of a resampled signal. */
static inline DType
dtype_of_signal(DType dtype)
{
	return dtype_computed_in(dtype_real(dtype));
}
