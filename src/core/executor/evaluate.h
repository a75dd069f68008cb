/* Evaluating an expression by its plan. */
#pragma once

#include "core/executor/plan.h"

/* Leaves the result in the root's operand. The Context holds its memory. */
bool evaluate_schedule(Context *cx, Expression *expression);

static inline bool
fail_batch(Context *cx)
{
	return FAIL(cx, STATUS_DATA, "these rows cannot be evaluated as a batch");
}

/* For a call whose result is a number, and whose arguments are ready. */
static inline bool
evaluate_number(Context *cx, const Call *call, Operand *value)
{
	ASSERT(value->kind == OPERAND_NUMBER && !value->is_batched);
	value->tensor.data = &value->element;
	value->tensor.stored = NULL;
	return call->op->run(cx, call, &value->tensor);
}
