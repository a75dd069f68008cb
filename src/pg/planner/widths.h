/* Estimating the size of a column's values. */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* It is all zeros if nothing tells. */
typedef struct TensorSize
{
	double elements;
	double bytes;
	/* Whether each value has to be fetched from a TOAST table, or decompressed. */
	bool is_toasted;
} TensorSize;

/* For an expression of type tensor, while a query is being planned. `root` may be NULL. */
TensorSize estimate_tensor_size(PlannerInfo *root, Node *node);

/*
 * The bytes of a Var in one of the plan's expressions, once detoasted; or -1 if nothing tells. A
 * tensor's type modifier tells, and so does ANALYZE for values that lie in the row.
 */
int64 estimate_value_bytes(const PlannedStmt *statement, const Plan *plan, const Var *var);
