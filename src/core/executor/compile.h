/* Turning the element-wise nodes under one built node into a pass. */
#pragma once

#include "core/executor/runner.h"
#include "core/executor/plan.h"

bool compile_pass(Context *cx, const Expression *expression, int root, Runner **runner);

/* If the node is a comparison with a weak operand, that operand; else NULL. */
const Operand *weakly_compared(const Expression *expression, int node);
