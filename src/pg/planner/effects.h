/*
 * Finding volatile calls, writes and row locks in a plan. Reading ahead would move those to another
 * point in the statement, which could change what they or others see.
 */
#pragma once

#include "postgres.h"

#include "nodes/plannodes.h"

/* Its subqueries count too. */
bool expression_has_effects(const PlannedStmt *statement, Node *expression);

/* Whether reading any row after the first can have an effect. */
bool later_rows_have_effects(const PlannedStmt *statement, Plan *plan);
