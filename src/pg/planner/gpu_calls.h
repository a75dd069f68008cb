/* Marking the calls of a finished plan that may use the GPU. */
#pragma once

#include "postgres.h"

#include "nodes/plannodes.h"

void mark_gpu_calls(PlannedStmt *statement);
