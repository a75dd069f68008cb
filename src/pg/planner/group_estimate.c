/*
 * The hook that tells the planner how few groups argmin() and argmax() make.
 *
 * It takes an expression to have as many values as the columns in it. So, grouping by the nearest
 * centre or the likeliest class, it would expect a group for each row, and sort all the tensors on
 * disk. With no statistics for the column it expects 200 groups, and hashes.
 */
#include "pg/planner/group_estimate.h"

#include "pg/recognise.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/selfuncs.h"

typedef struct Search
{
	List *tables;
	const RangeTblEntry *table;
	AttrNumber column;
	/* The type tensor while under argmin() or argmax(), and otherwise InvalidOid. */
	Oid reduced_type;
	bool is_reduced;
} Search;

static get_relation_stats_hook_type next_hook;

static bool
gives_position(const Node *node)
{
	const char *symbol = public_symbol(function_of(node));

	return strcmp(symbol, "tensor_argmin") == 0 || strcmp(symbol, "tensor_argmax") == 0;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by check_stack_depth() in the walker */
static bool
has_other_use(Node *node, Search *search)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var))
	{
		const Var *var = (const Var *) node;

		if (var->varlevelsup != 0 || var->varattno != search->column ||
			IS_SPECIAL_VARNO(var->varno) || rt_fetch(var->varno, search->tables) != search->table)
			return false;
		search->is_reduced = var->vartype == search->reduced_type;
		return !search->is_reduced;
	}

	Oid outer_type = search->reduced_type;

	if (gives_position(node))
		search->reduced_type = exprType(linitial(arguments_of(node)));

	bool found = expression_tree_walker(node, has_other_use, search);

	search->reduced_type = outer_type;
	return found;
}
/* NOLINTEND(misc-no-recursion) */

/* Returning true with `statistics` as it came says that there are none. */
static bool
withhold_statistics(PlannerInfo *root, RangeTblEntry *table, AttrNumber column,
					VariableStatData *statistics)
{
	const Query *query = root->parse;
	List *clauses = query->groupClause != NIL ? query->groupClause : query->distinctClause;
	Search search = {.tables = query->rtable, .table = table, .column = column};

	if (!has_other_use((Node *) get_sortgrouplist_exprs(clauses, query->targetList), &search) &&
		search.is_reduced)
		return true;
	return next_hook != NULL && next_hook(root, table, column, statistics);
}

void
group_estimate_install(void)
{
	next_hook = get_relation_stats_hook;
	get_relation_stats_hook = withhold_statistics;
}
