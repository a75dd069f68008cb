/*
 * The mark by which the planner lets one call use the GPU. planner/gpu_calls.c decides which.
 *
 * It lies in fields that say only how to display a node, and that a parallel worker gets with its
 * plan. The parser gives that format only to built-in functions, and no name to an aggregate's
 * arguments. So nothing that a user writes, or that the catalog stores, has the mark.
 */
#pragma once

#include "postgres.h"

#include "nodes/primnodes.h"

#define GPU_CALL_FORMAT COERCE_SQL_SYNTAX
#define GPU_ARGUMENT_NAME "gpu"

static inline bool
call_has_gpu_mark(const Node *call)
{
	return call != NULL && IsA(call, FuncExpr) &&
		   ((const FuncExpr *) call)->funcformat == GPU_CALL_FORMAT;
}

static inline bool
aggregate_has_gpu_mark(const Aggref *call)
{
	return call != NULL && call->args != NIL &&
		   linitial_node(TargetEntry, call->args)->resname != NULL;
}
