/* Replacing the trees of our calls in a finished plan with calls of tensor_fused(). */
#pragma once

#include "postgres.h"

#include "nodes/plannodes.h"

void fuse_statement(PlannedStmt *statement);

/* Makes a change to the function, or to who may call it, invalidate the plan. */
void add_function_dependency(PlannedStmt *statement, Oid function);
bool has_function_dependency(const PlannedStmt *statement, Oid function);
