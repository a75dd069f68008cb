/* Planning an expression for the present dtypes and shapes of its inputs. */
#pragma once

#include "core/executor/plan.h"

/* Works out each call's dtype and shape, and says whether they are all as they were. */
bool infer_nodes(Context *cx, Expression *expression, bool *same_results);

/* Decides where each value is computed, and when it is freed. */
void schedule_nodes(const Host *host, Expression *expression);

/* Frees the compiled passes. Evaluation compiles them again. */
void discard_passes(const Host *host, Expression *expression);

/* Whether the operator's `batch` takes this call. */
bool call_can_batch(const Call *call);
