/*
 * Bringing every statement to the rule in rounding.h, whenever the library was loaded.
 *
 * A statement is rounded as soon as it has been analyzed. Reading a tensor literal loads the
 * library before then. Reading a parameter loads it before planning, and has cached statements
 * analyzed again.
 *
 * Policies, rules and function bodies in standard SQL are stored without passing that hook, so the
 * planner's hook rounds those. The planner also analyzes a function that it inlines without the
 * hook, so a function that the rule would change is not inlined.
 *
 * A statement with no tensor to read, such as v = ARRAY[0.1], may load the library only when the
 * planner asks for the operator's support function. That function then rounds the statement.
 */
#include "pg/planner/rounding_hooks.h"

#include "pg/call.h"
#include "pg/planner/hooks.h"
#include "pg/planner/rounding.h"
#include "pg/type/array_operators.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/functions.h"
#include "miscadmin.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "parser/analyze.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

static post_parse_analyze_hook_type next_analyze;
static planner_hook_type next_planner;
static needs_fmgr_hook_type next_needs_fmgr;

/* How many calls of the planner's hook are running. */
static int planning_depth;
static bool in_loading_transaction;
/* The PlannerInfos that the support function has rounded in that transaction. */
static List *late_roots;

static bool
application_is(const char *prefix)
{
	return application_name != NULL && strncmp(application_name, prefix, strlen(prefix)) == 0;
}

/*
 * A foreign key's check, and a query from a coordinator, have parameters and literals that stand
 * for columns. Whatever else needed rounding, the coordinator has rounded.
 */
static bool
may_be_generated(void)
{
	return InNoForceRLSOperation() || application_is("postgres_fdw") ||
		   application_is("citus_internal");
}

static void
round_analyzed(ParseState *parser, Query *query, JumbleState *jumble)
{
	if (next_analyze != NULL)
		next_analyze(parser, query, jumble);
	if (query->commandType == CMD_UTILITY)
		query = UtilityContainsQuery(query->utilityStmt);
	round_comparisons(
		(Node *) query,
		&(Rounding){.scope = ROUND_WRITTEN,
					.generated_text = may_be_generated() ? parser->p_sourcetext : NULL});
}

static PlannedStmt *
round_and_plan(Query *query, const char *source, int options,
			   ParamListInfo parameters SINCE_19(ExplainState *explain))
{
	PlannedStmt *statement = NULL;

	round_comparisons((Node *) query, &(Rounding){.scope = ROUND_STORED});
	planning_depth++;
	PG_TRY();
	{
		statement = (next_planner != NULL ? next_planner : standard_planner)(
			query, source, options, parameters SINCE_19(explain));
	}
	PG_FINALLY();
	{
		planning_depth--;
	}
	PG_END_TRY();
	return statement;
}

/* The body of a SQL function, if the planner could inline it without our seeing it; or NULL. */
static Node *
unseen_body(HeapTuple tuple)
{
	const FormData_pg_proc *function = (Form_pg_proc) GETSTRUCT(tuple);
	bool is_null = false;
	Datum body = SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosqlbody, &is_null);

	if (!is_null)
		return stringToNode(TextDatumGetCString(body));
	/* A body that returns a set passes the hook. A polymorphic one has no types without its call.
	 */
	if (function->proretset)
		return NULL;
	for (int i = 0; i < function->pronargs; i++)
		if (IsPolymorphicType(function->proargtypes.values[i]))
			return NULL;

	char *source =
		TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &is_null));
	List *statements = pg_parse_query(source);
	RawStmt *only = list_length(statements) == 1 ? linitial(statements) : NULL;

	if (only == NULL || !IsA(only->stmt, SelectStmt) ||
		((SelectStmt *) only->stmt)->fromClause != NIL)
		return NULL;

	ParseState *parser = make_parsestate(NULL);

	parser->p_sourcetext = source;
	sql_fn_parser_setup(parser, prepare_sql_fn_parse_info(tuple, NULL, InvalidOid));
	return (Node *) transformTopLevelStmt(parser, only);
}

/* The planner does not inline a function for which this is true. */
static bool
must_be_called(Oid function)
{
	Rounding rounding = {.scope = ROUND_WRITTEN};

	if (next_needs_fmgr != NULL && next_needs_fmgr(function))
		return true;
	if (planning_depth == 0 || function < FirstNormalObjectId)
		return false;

	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));

	if (tuple == NULL)
		return false;

	const FormData_pg_proc *row = (Form_pg_proc) GETSTRUCT(tuple);

	if (row->prolang == SQLlanguageId)
		round_comparisons(unseen_body(tuple), &rounding);
	ReleaseSysCache(tuple);
	return rounding.changed;
}

/* Whether the planner began this statement before its hook was set. True once for each root. */
static bool
is_newly_missed(PlannerInfo *root)
{
	if (!in_loading_transaction || planning_depth > 0 || root == NULL || root->parse == NULL ||
		root->glob == NULL || may_be_generated() || list_member_ptr(late_roots, root))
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

/* = ANY, IS DISTINCT FROM and NULLIF are never simplified, so their costs are the first request. */
static void
round_at_costing(PlannerInfo *root)
{
	Rounding rounding = {.scope = ROUND_FOLDED, .root = root, .raw_statement = raw_statement(root)};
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

ENTRY_POINT(tensor_equality_support)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);

	if (IsA(request, SupportRequestCost) && is_newly_missed(((SupportRequestCost *) request)->root))
		round_at_costing(((SupportRequestCost *) request)->root);
	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);

	PlannerInfo *root = ((SupportRequestSimplify *) request)->root;
	FuncExpr *call = ((SupportRequestSimplify *) request)->fcall;
	Rounding rounding = {.scope = ROUND_PULLED_UP, .call = call, .root = root};

	/* Once it has relations, the planner simplifies their constraints, and those are exact. */
	if (root != NULL && root->simple_rel_array == NULL && is_newly_missed(root))
	{
		rounding.raw_statement = raw_statement(root);
		round_comparisons((Node *) root->parse, &rounding);
	}
	if (rounding.rounded_call != NULL)
		PG_RETURN_POINTER(eval_const_expressions(root, (Node *) rounding.rounded_call));
	PG_RETURN_POINTER(simplify_array_operator(call));
}

static void
end_loading_transaction(XactEvent event, void *unused)
{
	in_loading_transaction = false;
	late_roots = NIL;
}

void
rounding_hooks_install(void)
{
	in_loading_transaction = IsTransactionState();
	RegisterXactCallback(end_loading_transaction, NULL);
	next_analyze = post_parse_analyze_hook;
	post_parse_analyze_hook = round_analyzed;
	next_planner = planner_hook;
	planner_hook = round_and_plan;
	next_needs_fmgr = needs_fmgr_hook;
	needs_fmgr_hook = must_be_called;
}
