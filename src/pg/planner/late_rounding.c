/*
 * The rule in rounding.h, for a statement that the hooks missed.
 *
 * A statement with no tensor to read, such as v = ARRAY[0.1], may load the library only when the
 * planner asks for the operator's support function. That function then rounds the statement in
 * place. By then a subquery's constants stand in place of its columns, and must be told from
 * literals.
 */
#include "pg/planner/late_rounding.h"

#include "pg/call.h"
#include "pg/planner/rounding.h"
#include "pg/planner/rounding_hooks.h"
#include "pg/type/array_operators.h"

#include "access/table.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"
#include "utils/rel.h"

static get_relation_info_hook_type next_relation_info;
static bool in_loading_transaction;
/* The PlannerInfos that have been rounded in that transaction. */
static List *late_roots;

/* Whether the planner began this statement before its hook was set. True once for each root. */
static bool
is_newly_missed(PlannerInfo *root)
{
	if (!in_loading_transaction || is_in_planner_hook() || root == NULL || root->parse == NULL ||
		root->glob == NULL || InNoForceRLSOperation() || list_member_ptr(late_roots, root))
		return false;

	MemoryContext before = MemoryContextSwitchTo(TopTransactionContext);

	late_roots = lappend(late_roots, root);
	MemoryContextSwitchTo(before);
	return true;
}

/* The client's statement before analysis, if that is what is being planned; or NULL. */
static Node *
raw_statement(const PlannerInfo *root)
{
	ListCell *cell = NULL;

	if (ActivePortal != NULL || debug_query_string == NULL)
		return NULL;
	while (root->parent_root != NULL)
		root = root->parent_root;

	List *statements = pg_parse_query(debug_query_string);

	foreach (cell, statements)
	{
		const RawStmt *raw = lfirst(cell);

		if (raw->stmt_location == root->parse->stmt_location &&
			(IsA(raw->stmt, SelectStmt) || IsA(raw->stmt, InsertStmt) ||
			 IsA(raw->stmt, UpdateStmt) || IsA(raw->stmt, DeleteStmt)))
			return raw->stmt;
	}
	return NULL;
}

/*
 * Whether the statement has views, and nothing else from the catalog, and no view needs rounding.
 */
static bool
has_only_rounded_views(const PlannerInfo *root)
{
	Rounding rounding = {.scope = ROUND_STORED};
	bool has_view = false;
	ListCell *cell = NULL;

	if (root->glob->invalItems != NIL)
		return false;
	for (; root != NULL; root = root->parent_root)
		foreach (cell, root->parse->rtable)
		{
			const RangeTblEntry *table = lfirst(cell);

			if (table->securityQuals != NIL)
				return false;
			if (table->relkind != RELKIND_VIEW || !OidIsValid(table->relid))
				continue;

			Relation view = table_open(table->relid, AccessShareLock);

			has_view = true;
			round_comparisons((Node *) copyObject(get_view_query(view)), &rounding);
			table_close(view, NoLock);
		}
	return has_view && !rounding.changed;
}

static Rounding
late_rounding(RoundingScope scope, PlannerInfo *root)
{
	Rounding rounding = rounding_of_statement(scope, debug_query_string);

	rounding.root = root;
	rounding.raw_statement = raw_statement(root);
	rounding.spares_stored = has_only_rounded_views(root);
	return rounding;
}

/*
 * = ANY, IS DISTINCT FROM and NULLIF are never simplified. For those, the library is loaded by the
 * first of a partition key, a constraint and a request for their cost.
 */
static void
round_after_folding(PlannerInfo *root)
{
	if (!is_newly_missed(root))
		return;

	Rounding rounding = late_rounding(ROUND_FOLDED, root);
	ListCell *cell = NULL;

	round_comparisons((Node *) root->parse->jointree, &rounding);
	round_comparisons((Node *) root->parse->targetList, &rounding);
	round_comparisons((Node *) root->parse->returningList, &rounding);
	round_comparisons(root->parse->havingQual, &rounding);
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rel_array[i] != NULL)
			foreach (cell, root->simple_rel_array[i]->baserestrictinfo)
				round_comparisons((Node *) lfirst_node(RestrictInfo, cell)->clause, &rounding);
}

/* This comes between reading a table's partition key and pruning by it. */
static void
round_before_pruning(PlannerInfo *root, Oid table, bool is_parent, RelOptInfo *relation)
{
	round_after_folding(root);
	if (next_relation_info != NULL)
		next_relation_info(root, table, is_parent, relation);
}

ENTRY_POINT(tensor_equality_support)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);

	if (IsA(request, SupportRequestCost))
		round_after_folding(((SupportRequestCost *) request)->root);
	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);

	PlannerInfo *root = ((SupportRequestSimplify *) request)->root;
	FuncExpr *call = ((SupportRequestSimplify *) request)->fcall;

	/* Once it has relations, the planner simplifies their constraints, and those are exact. */
	if (root != NULL && root->simple_rel_array != NULL)
		round_after_folding(root);
	else if (is_newly_missed(root))
	{
		Rounding rounding = late_rounding(ROUND_PULLED_UP, root);

		rounding.call = call;
		round_comparisons((Node *) root->parse, &rounding);
		if (rounding.rounded_call != NULL)
			PG_RETURN_POINTER(eval_const_expressions(root, (Node *) rounding.rounded_call));
	}
	PG_RETURN_POINTER(simplify_array_operator(call));
}

static void
end_loading_transaction(XactEvent event, void *unused)
{
	in_loading_transaction = false;
	late_roots = NIL;
}

void
late_rounding_install(void)
{
	in_loading_transaction = IsTransactionState();
	RegisterXactCallback(end_loading_transaction, NULL);
	next_relation_info = get_relation_info_hook;
	get_relation_info_hook = round_before_pruning;
}
