/* What may be evaluated for a row before the query has asked for that row. */
#include "pg/planner/read_ahead.h"

#include "pg/catalog.h"
#include "pg/planner/plan_tree.h"
#include "pg/recognise.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

typedef struct RiskSearch
{
	Risk risk;
	/* Whether the present node is evaluated for some rows only. */
	bool is_conditional;
} RiskSearch;

/* NOLINTBEGIN(misc-no-recursion): bounded by check_stack_depth() */
static bool
reads_row(Node *node, void *unused)
{
	return node != NULL && (IsA(node, Var) || IsA(node, CaseTestExpr) || IsA(node, NextValueExpr) ||
							expression_tree_walker(node, reads_row, NULL));
}

bool
is_same_for_all_rows(Node *expression)
{
	return !reads_row(expression, NULL) && !contain_volatile_functions(expression) &&
		   !contain_subplans(expression);
}

static bool
is_positive_literal(const Node *node)
{
	const Const *literal = (const Const *) node;

	return IsA(node, Const) && !literal->constisnull && DatumGetInt32(literal->constvalue) > 0;
}

static bool
is_pattern_without_escape(const Node *node)
{
	const Const *literal = (const Const *) node;

	return IsA(node, Const) && !literal->constisnull &&
		   strchr(TextDatumGetCString(literal->constvalue), '\\') == NULL;
}

/* A leakproof function raises no error that depends on its arguments. Nor do these others. */
static bool
function_cannot_fail(Oid function, List *arguments)
{
	switch (function)
	{
		case F_NUMERIC_EQ:
		case F_NUMERIC_NE:
		case F_NUMERIC_LT:
		case F_NUMERIC_LE:
		case F_NUMERIC_GT:
		case F_NUMERIC_GE:
		case F_JSONB_CONTAINS:
		case F_JSONB_OBJECT_FIELD:
		case F_JSONB_OBJECT_FIELD_TEXT:
			return true;
		case F_INT4MOD:
		case F_INT8MOD:
			return is_positive_literal(lsecond(arguments));
		case F_TEXTLIKE:
		case F_TEXTNLIKE:
			return is_pattern_without_escape(lsecond(arguments));
		default:
			return get_func_leakproof(function);
	}
}

static Risk
function_risk(Oid function, List *arguments)
{
	bool is_known = function < FirstNormalObjectId ||
					strncmp(function_symbol(function), "tensor_", strlen("tensor_")) == 0;

	if (func_volatile(function) == PROVOLATILE_VOLATILE)
		return RISK_UNKNOWN;
	if (function_cannot_fail(function, arguments))
		return RISK_NONE;
	return is_known && func_volatile(function) == PROVOLATILE_IMMUTABLE ? RISK_ERROR : RISK_UNKNOWN;
}

/* Of the node alone, without its arguments. */
static Risk
node_risk(Node *node, bool is_conditional)
{
	switch (nodeTag(node))
	{
		case T_List:
		case T_TargetEntry:
		case T_Var:
		case T_Const:
		case T_RelabelType:
		case T_BoolExpr:
		case T_NullTest:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
			return RISK_NONE;
		case T_Param:
			/* It may stand for a subquery that has not been run yet. */
			return is_conditional && ((Param *) node)->paramkind != PARAM_EXTERN ? RISK_UNKNOWN
																				 : RISK_NONE;
		case T_FuncExpr:
		case T_OpExpr:
			return function_risk(function_of(node), arguments_of(node));
		case T_DistinctExpr:
		case T_NullIfExpr:
			return function_risk(((OpExpr *) node)->opfuncid, ((OpExpr *) node)->args);
		case T_ScalarArrayOpExpr:
			return function_risk(((ScalarArrayOpExpr *) node)->opfuncid,
								 ((ScalarArrayOpExpr *) node)->args);
		case T_ArrayExpr:
			return ((ArrayExpr *) node)->multidims ? RISK_ERROR : RISK_NONE;
		case T_SubscriptingRef:
			return RISK_ERROR;
		case T_MinMaxExpr:
			return exprType(node) < FirstNormalObjectId ? RISK_ERROR : RISK_UNKNOWN;
		case T_CoerceViaIO:
			return exprType(node) < FirstNormalObjectId &&
						   exprType((Node *) ((CoerceViaIO *) node)->arg) < FirstNormalObjectId
					   ? RISK_ERROR
					   : RISK_UNKNOWN;
		case T_ArrayCoerceExpr:
			return RISK_NONE;
		default:
			return RISK_UNKNOWN;
	}
}

static bool
find_risk(Node *node, void *argument)
{
	RiskSearch *search = argument;
	bool was_conditional = search->is_conditional;

	/* What the first row has already evaluated will not fail for the next. */
	if (node == NULL || (!was_conditional && is_same_for_all_rows(node)))
		return false;

	Risk own = node_risk(node, was_conditional);

	search->risk = Max(search->risk, own);
	search->is_conditional |= IsA(node, BoolExpr) || IsA(node, CaseExpr) || IsA(node, CoalesceExpr);
	expression_tree_walker(node, find_risk, search);
	search->is_conditional = was_conditional;
	return search->risk == RISK_UNKNOWN;
}

Risk
expression_risk(Node *expression)
{
	RiskSearch search = {RISK_NONE, false};

	find_risk(expression, &search);
	return search.risk;
}

/* What a node evaluates for each row beside what plan_expressions() lists. */
static List *
other_conditions(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_IndexScan:
			return list_concat_copy(((const IndexScan *) plan)->indexqualorig,
									((const IndexScan *) plan)->indexorderbyorig);
		case T_IndexOnlyScan:
			return list_concat_copy(((const IndexOnlyScan *) plan)->indexqual,
									((const IndexOnlyScan *) plan)->indexorderby);
		case T_BitmapHeapScan:
			return ((const BitmapHeapScan *) plan)->bitmapqualorig;
		case T_MergeJoin:
			return ((const MergeJoin *) plan)->mergeclauses;
		default:
			return NIL;
	}
}

static bool
expressions_cannot_fail(Plan *plan, bool is_bare, bool has_started)
{
	List *fields = lappend(plan_expressions(plan), &(List *){other_conditions(plan)});
	ListCell *cell = NULL;

	foreach (cell, fields)
	{
		void *field = lfirst(cell);
		RiskSearch search = {RISK_NONE, !has_started || IsA(plan, ValuesScan)};

		/* A function scan calls its functions once, before its first row. */
		if ((is_bare && (field == &plan->targetlist || field == &plan->qual)) ||
			(IsA(plan, FunctionScan) && field == &((FunctionScan *) plan)->functions))
			continue;
		find_risk(*(Node **) field, &search);
		if (search.risk != RISK_NONE)
			return false;
	}
	return true;
}

/* Whether a child has been asked for a row by the time that its parent gives one, and only once. */
static bool
starts_with_parent(const Plan *parent, const Plan *child)
{
	if (IsA(parent, NestLoop))
		return child == parent->lefttree || ((const NestLoop *) parent)->nestParams == NIL;
	return !IsA(parent, Append) && !IsA(parent, MergeAppend);
}

static bool
is_safe(const PlannedStmt *statement, Plan *plan, bool is_bare, bool has_started)
{
	check_stack_depth();
	switch (nodeTag(plan))
	{
		case T_Agg:
			return has_started && ((Agg *) plan)->aggstrategy == AGG_PLAIN;
		case T_Sort:
		case T_Hash:
			/* These have read all of their input. */
			if (has_started)
				return true;
			break;
		case T_FunctionScan:
			if (!has_started)
				return false;
			break;
		case T_CteScan:
			if (!is_safe(statement,
						 list_nth(statement->subplans, ((CteScan *) plan)->ctePlanId - 1), false,
						 has_started))
				return false;
			break;
		case T_BitmapHeapScan:
			return expressions_cannot_fail(plan, is_bare, has_started);
		case T_SeqScan:
		case T_SampleScan:
		case T_IndexScan:
		case T_IndexOnlyScan:
		case T_TidRangeScan:
		case T_ValuesScan:
		case T_SubqueryScan:
		case T_NestLoop:
		case T_HashJoin:
		case T_MergeJoin:
		case T_Result:
		case T_Append:
		case T_MergeAppend:
		case T_Material:
		case T_Memoize:
		case T_Limit:
		case T_Gather:
		case T_GatherMerge:
			break;
		default:
			return false;
	}

	List *children = plan_children(plan);
	ListCell *cell = NULL;

	foreach (cell, children)
	{
		Plan *child = *(Plan **) lfirst(cell);

		if (!is_safe(statement, child, false, has_started && starts_with_parent(plan, child)))
			return false;
	}
	return expressions_cannot_fail(plan, is_bare, has_started);
}
/* NOLINTEND(misc-no-recursion) */

bool
can_read_ahead(const PlannedStmt *statement, Plan *plan, bool is_bare)
{
	return is_safe(statement, plan, is_bare, true);
}
