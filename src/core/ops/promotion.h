/* How the two operands of an element-wise call settle on one dtype. */
#pragma once

#include "core/base/operand.h"

/* Whether `operand` lends only its kind when it meets `other`: numbers yield to rank 0, and that to
 * more. */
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
