/* The dtype and shape of each node of an expression. */
#pragma once

#include "core/executor/plan.h"

/* Works out the dtype and shape of a node from those of its arguments. */
bool infer_node(Context *cx, Expression *expression, int node);

/* Whether `operand` lends only its kind when it meets `other`. */
bool operand_is_weak(const Operand *operand, const Operand *other);

/* The kind of cast that an astype or coerce node makes; saturation is CAST_ROUND. */
CastMode cast_mode_of_node(const Expression *expression, int node);
