/* Planning an expression for the present dtypes and shapes of its inputs. */
#pragma once

#include "core/executor/plan.h"

bool schedule_expression(Context *cx, Expression *expression);
/* Forgets the plan and releases its passes. */
void schedule_discard(const Host *host, Expression *expression);
