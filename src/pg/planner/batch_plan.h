/* Putting batch nodes into a finished plan. */
#pragma once

#include "postgres.h"

#include "nodes/plannodes.h"

/* A cursor may move backward, or name its current row in an UPDATE. */
void batch_statement(PlannedStmt *statement, bool is_cursor);
