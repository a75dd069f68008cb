/*
 * The hooks that bring statements to the rule in rounding.h.
 *
 * A statement is rounded as soon as it has been analyzed. Reading a tensor literal loads the
 * library before then. Reading a parameter loads it before planning, and has cached statements
 * analyzed again.
 *
 * Policies, rules and function bodies in standard SQL are stored without passing that hook, so the
 * planner's hook rounds those. The planner also analyzes a function that it inlines without the
 * hook, so a function that the rule would change is not inlined.
 *
 * late_rounding.c deals with a statement whose planning loads the library.
 */
#include "pg/planner/rounding_hooks.h"

#include "pg/planner/hooks.h"
#include "pg/planner/rounding.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/functions.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "parser/analyze.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

static post_parse_analyze_hook_type next_analyze;
static planner_hook_type next_planner;
static needs_fmgr_hook_type next_needs_fmgr;

/* The polymorphic functions that round, as the statement being planned calls them. */
typedef struct Rounders
{
	MemoryContext memory;
	List *functions;
} Rounders;

/* NULL outside the planner's hook. */
static Rounders *rounders;

static void
round_analyzed(ParseState *parser, Query *query, JumbleState *jumble)
{
	if (next_analyze != NULL)
		next_analyze(parser, query, jumble);
	if (query->commandType == CMD_UTILITY)
		query = UtilityContainsQuery(query->utilityStmt);

	Rounding rounding = rounding_of_statement(ROUND_WRITTEN, parser->p_sourcetext);

	round_comparisons((Node *) query, &rounding);
}

/* The body of a SQL function, if the planner could inline it without our seeing it; or NULL. */
static Node *
unseen_body(HeapTuple tuple, Node *call)
{
	const FormData_pg_proc *function = (Form_pg_proc) GETSTRUCT(tuple);
	bool is_null = false;
	Datum body = SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosqlbody, &is_null);

	if (!is_null)
		return stringToNode(TextDatumGetCString(body));
	/* A set's body passes the hook, and a record's is not inlined. */
	if (function->proretset || function->prorettype == RECORDOID)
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
	sql_fn_parser_setup(parser, prepare_sql_fn_parse_info(tuple, call, InvalidOid));
	return (Node *) transformTopLevelStmt(parser, only);
}

static void note_polymorphic_calls(const List *calls, List *callers);

static bool
is_polymorphic(const FormData_pg_proc *function)
{
	for (int i = 0; i < function->pronargs; i++)
		if (IsPolymorphicType(function->proargtypes.values[i]))
			return true;
	return false;
}

/* The body of any other function may need a role or a search_path of its own. */
static bool
may_be_inlined(HeapTuple tuple)
{
	const FormData_pg_proc *function = (Form_pg_proc) GETSTRUCT(tuple);

	return function->prolang == SQLlanguageId && !function->prosecdef &&
		   heap_attisnull(tuple, Anum_pg_proc_proconfig, NULL);
}

/* A copy with its named and default arguments in their places. */
static Node *
in_order(const FuncExpr *call, HeapTuple function)
{
	FuncExpr *copy = makeNode(FuncExpr);

	*copy = *call;
	copy->args = expand_function_arguments(call->args, false, call->funcresulttype, function);
	return (Node *) copy;
}

/* A call on built-in types alone brings no dtype to its body. */
static bool
passes_own_type(const FuncExpr *call)
{
	ListCell *cell = NULL;

	foreach (cell, call->args)
		if (exprType(lfirst(cell)) >= FirstNormalObjectId)
			return true;
	return false;
}

/* NOLINTBEGIN(misc-no-recursion): no function is followed into itself */
/* A polymorphic body has no types without its call. Any other is looked at when `call` is NULL. */
static bool
needs_rounding(Oid function, const FuncExpr *call, List *callers)
{
	Rounding rounding = {.scope = ROUND_WRITTEN};
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));

	if (tuple == NULL)
		return false;

	const FormData_pg_proc *row = (Form_pg_proc) GETSTRUCT(tuple);

	if (may_be_inlined(tuple) && is_polymorphic(row) == (call != NULL))
		round_comparisons(unseen_body(tuple, call != NULL ? in_order(call, tuple) : NULL),
						  &rounding);
	ReleaseSysCache(tuple);
	note_polymorphic_calls(rounding.calls, lappend_oid(list_copy(callers), function));
	return rounding.changed;
}

static void
note_polymorphic_calls(const List *calls, List *callers)
{
	ListCell *cell = NULL;

	check_stack_depth();
	foreach (cell, calls)
	{
		Oid function = lfirst_node(FuncExpr, cell)->funcid;

		if (!passes_own_type(lfirst(cell)) || list_member_oid(callers, function) ||
			!needs_rounding(function, lfirst(cell), callers))
			continue;

		MemoryContext before = MemoryContextSwitchTo(rounders->memory);

		rounders->functions = lappend_oid(rounders->functions, function);
		MemoryContextSwitchTo(before);
	}
}
/* NOLINTEND(misc-no-recursion) */

/* The planner does not inline a function for which this is true. */
static bool
must_be_called(Oid function)
{
	if (next_needs_fmgr != NULL && next_needs_fmgr(function))
		return true;
	return is_in_planner_hook() && function >= FirstNormalObjectId &&
		   (list_member_oid(rounders->functions, function) || needs_rounding(function, NULL, NIL));
}

static PlannedStmt *
round_and_plan(Query *query, const char *source, int options, ParamListInfo parameters)
{
	Rounding rounding = {.scope = ROUND_STORED};
	PlannedStmt *statement = NULL;
	Rounders own = {.memory = CurrentMemoryContext};
	Rounders *outer = rounders;

	round_comparisons((Node *) query, &rounding);
	rounders = &own;
	PG_TRY();
	{
		note_polymorphic_calls(rounding.calls, NIL);
		statement = (next_planner != NULL ? next_planner : standard_planner)(query, source, options,
																			 parameters);
	}
	PG_FINALLY();
	{
		rounders = outer;
	}
	PG_END_TRY();
	return statement;
}

bool
is_in_planner_hook(void)
{
	return rounders != NULL;
}

void
rounding_hooks_install(void)
{
	next_analyze = post_parse_analyze_hook;
	post_parse_analyze_hook = round_analyzed;
	next_planner = planner_hook;
	planner_hook = round_and_plan;
	next_needs_fmgr = needs_fmgr_hook;
	needs_fmgr_hook = must_be_called;
}
