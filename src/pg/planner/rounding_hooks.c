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
#include "optimizer/planner.h"
#include "parser/analyze.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

static post_parse_analyze_hook_type next_analyze;
static planner_hook_type next_planner;
static needs_fmgr_hook_type next_needs_fmgr;

/* How many calls of the planner's hook are running. */
static int planning_depth;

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

static PlannedStmt *
round_and_plan(Query *query, const char *source, int options, ParamListInfo parameters)
{
	PlannedStmt *statement = NULL;

	round_comparisons((Node *) query, &(Rounding){.scope = ROUND_STORED});
	planning_depth++;
	PG_TRY();
	{
		statement = (next_planner != NULL ? next_planner : standard_planner)(query, source, options,
																			 parameters);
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
	/*
	 * A set's body passes the hook, and a record's is not inlined.
	 */
	if (function->proretset || function->prorettype == RECORDOID)
		return NULL;
	/* A polymorphic body has no types without its call. */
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

bool
is_in_planner_hook(void)
{
	return planning_depth > 0;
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
