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
