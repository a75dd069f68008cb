/* Visiting the nodes and the expressions of a finished plan. */
#pragma once

#include "postgres.h"

#include "nodes/plannodes.h"

/* Each of these gives the addresses of the fields, so that a caller can replace what they hold. */

/* The children of a node, as Plan **. */
List *plan_children(Plan *plan);
/* The expressions that a node evaluates for its rows, as Node **. */
List *plan_expressions(Plan *plan);

/* The SubPlan nodes in an expression. */
List *subplans_in(Node *expression);
