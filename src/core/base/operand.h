/* An input of an expression, or the value of one of its nodes. */
#pragma once

#include "core/base/number.h"

/*
 * Goes with an operand that the caller knows to be the same from call to call, and keeps what is
 * worth deriving only once. The caller releases `converted` when the operand changes.
 */
typedef struct Memo
{
	u64 identity; /* never 0, never used again */
	void *pool;
	size_t room; /* the most bytes that `converted` may take */
	void *converted;
	DType converted_dtype;
} Memo;

typedef enum OperandKind
{
	OPERAND_ABSENT,
	OPERAND_TENSOR,
	OPERAND_NUMBER, /* `tensor` is of rank 0, and its data is `element` */
	OPERAND_OPTION	/* a dtype, a flag or axes: the integers are in `tensor.shape` */
} OperandKind;

typedef struct Operand
{
	OperandKind kind;
	/* The tensor is a copy that was made for this call, and may become the result. */
	bool expendable;
	Tensor tensor;
	Memo *memo;
	Element element;
	Number number;
} Operand;

void operand_set_number(Operand *operand, const Number *number);
void operand_set_option(Operand *operand, i32 value);

static inline i32
operand_option(const Operand *operand, i32 otherwise)
{
	return operand != NULL && operand->kind == OPERAND_OPTION ? operand->tensor.shape.lengths[0]
															  : otherwise;
}

/* Whether operand_converted() can serve this dtype. */
static inline bool
operand_can_remember(const Operand *operand, DType dtype)
{
	const Memo *memo = operand->memo;

	return memo != NULL && operand->tensor.count * dtype_size(dtype) <= memo->room &&
		   (memo->converted == NULL || memo->converted_dtype == dtype);
}

/* The operand's data as `dtype` on a cache line's boundary, converted on the first call only. */
bool operand_converted(Context *cx, const Operand *operand, DType dtype, const void **data);
