/*
 * The rule for = and <>: a literal or parameter that declares no dtype is rounded to the float
 * dtype that the other side declares. The operator itself stays exact, so indexes and hashing serve
 * it.
 */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"

/* Which comparisons a walk may round. */
typedef enum RoundingScope
{
	/* All of them: the tree is as it was written. */
	ROUND_WRITTEN,
	/* Those that came from the catalog, such as a policy's. */
	ROUND_STORED,
	/* The planner has begun, and may have put a subquery's constant in place of a column. */
	ROUND_PULLED_UP,
	/* It has also evaluated constant expressions. */
	ROUND_FOLDED
} RoundingScope;

typedef enum Sender
{
	SENT_BY_USER,
	/* Its literals and parameters may stand for columns, and it has rounded those that do not. */
	SENT_BY_POSTGRES_FDW,
	/* As that, but a statement for one shard may come unplanned, with its arrays and parameters. */
	SENT_BY_CITUS
} Sender;

typedef struct Rounding
{
	RoundingScope scope;
	/* If set, this is the statement's text, and a comparison spelled OPERATOR(...) stays exact. */
	const char *generated_text;
	Sender sender;
	/* Whether the comparisons from the catalog are known to need no rounding. */
	bool spares_stored;
	/* If set, `rounded_call` gets the rounded form of this call, which `root` is simplifying. */
	const FuncExpr *call;
	PlannerInfo *root;
	OpExpr *rounded_call;
	/* If set, the statement before analysis, which shows which operands were columns. */
	Node *raw_statement;
	bool changed;
	/* The calls that the walk has met, of functions that are not built in. */
	List *calls;
	/* The operand of the innermost simple CASE. */
	Node *case_operand;
	/* The queries being walked, the innermost first. */
	List *queries;
} Rounding;

/* For the statement with this text, which a client or the server itself may have written. */
Rounding rounding_of_statement(RoundingScope scope, const char *text);
/* Changes a query or an expression in place. Doing so again changes nothing. */
void round_comparisons(Node *tree, Rounding *rounding);
