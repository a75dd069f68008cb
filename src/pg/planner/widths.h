/* Estimating the size of a column's values. */
#pragma once

#include "postgres.h"

#include "nodes/plannodes.h"

/*
 * The bytes of a Var in one of the plan's expressions, once detoasted; or -1 if nothing tells. A
 * tensor's type modifier tells, and so does ANALYZE for values that lie in the row.
 */
int64 estimate_value_bytes(const PlannedStmt *statement, const Plan *plan, const Var *var);
