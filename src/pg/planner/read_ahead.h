/* What may be evaluated for a row before the query has asked for that row. */
#pragma once

#include "postgres.h"

#include "nodes/plannodes.h"

typedef enum Risk
{
	/* It has no effect, and raises no error for any row. */
	RISK_NONE,
	/* It may raise an error, which a subtransaction can undo. */
	RISK_ERROR,
	/* It may have an effect, or keep something open from one row to the next. */
	RISK_UNKNOWN
} Risk;

Risk expression_risk(Node *expression);

/* Whether an expression has one value for all the rows of a scan. */
bool is_same_for_all_rows(Node *expression);

/*
 * Whether the plan's later rows can be read early without any risk, once it has given its first.
 * With `is_bare`, the node's own quals and target list do not count.
 */
bool can_read_ahead(const PlannedStmt *statement, Plan *plan, bool is_bare);
