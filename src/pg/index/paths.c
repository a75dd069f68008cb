/* Offering the planner a search of a tensor_flat index, for a query that is ordered by distance. */
#include "pg/index/paths.h"

#include "pg/catalog.h"
#include "pg/index/handler.h"
#include "pg/index/node.h"
#include "pg/index/search.h"
#include "pg/recognise.h"

#include "access/stratnum.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

/* For a query whose limit is not known when it is planned. */
#define USUAL_WANTED_ROWS 10
/* The search does a row's worth of work on a sequential scan's page in this share of the time. */
#define PAGE_COST_SHARE 0.4
/* Workers wait for the same memory, so each adds less than a whole process's speed. */
#define WORKER_SHARE 0.5

static set_rel_pathlist_hook_type next_set_rel_pathlist;

/* The distance that a query is ordered by, as a search of one index. */
typedef struct Ordering
{
	IndexOptInfo *index;
	PathKey *key;
	Metric metric;
	/* The first three of SearchExpression. */
	List *expressions;
} Ordering;

static bool
metric_of(Node *distance, Metric *metric)
{
	const Operator *op = operator_of_function(function_of(distance));

	TRY(op != NULL &&
		(strcmp(op->name, "l2_distance") == 0 || strcmp(op->name, "cosine_distance") == 0 ||
		 strcmp(op->name, "negative_inner_product") == 0));
	*metric = (Metric) op->variant;
	return true;
}

/* The distances are symmetric to the bit, so the key may be on either side. */
static bool
match_distance(Ordering *ordering, Node *distance)
{
	if (IsA(distance, OpExpr))
		set_opfuncid((OpExpr *) distance);
	TRY(metric_of(distance, &ordering->metric));
	for (int side = 0; side < 2; side++)
	{
		Node *key = list_nth(arguments_of(distance), side);
		Node *query = list_nth(arguments_of(distance), 1 - side);

		if (match_index_to_operand(key, 0, ordering->index) && !contain_var_clause(query) &&
			!contain_volatile_functions(query))
		{
			ordering->expressions = list_make3(distance, key, query);
			return true;
		}
	}
	return false;
}

static List *
members_for(EquivalenceClass *class, const RelOptInfo *rel)
{
#if PG_VERSION_NUM >= 180000
	EquivalenceMemberIterator iterator;
	EquivalenceMember *member = NULL;
	List *members = NIL;

	setup_eclass_member_iterator(&iterator, class, rel->relids);
	while ((member = eclass_member_iterator_next(&iterator)) != NULL)
		members = lappend(members, member);
	return members;
#else
	return class->ec_members;
#endif
}

static bool
is_ascending_by_float8(const PathKey *key)
{
#if PG_VERSION_NUM >= 180000
	bool is_ascending = key->pk_cmptype == COMPARE_LT;
#else
	bool is_ascending = key->pk_strategy == BTLessStrategyNumber;
#endif

	return is_ascending && !key->pk_nulls_first && !key->pk_eclass->ec_has_volatile &&
		   get_op_opfamily_strategy(Float8LessOperator, key->pk_opfamily) == BTLessStrategyNumber;
}

static bool
match_ordering(Ordering *ordering, const RelOptInfo *rel)
{
	List *members = members_for(ordering->key->pk_eclass, rel);
	ListCell *cell = NULL;

	foreach (cell, members)
	{
		EquivalenceMember *member = lfirst(cell);

		if (bms_equal(member->em_relids, rel->relids) &&
			match_distance(ordering, (Node *) member->em_expr))
			return true;
	}
	return false;
}

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *clauses,
		  List *children)
{
	CustomScan *scan = makeNode(CustomScan);

	scan->scan.scanrelid = rel->relid;
	scan->scan.plan.targetlist = targets;
	scan->scan.plan.qual = extract_actual_clauses(clauses, false);
	scan->flags = path->flags;
	scan->custom_exprs = copyObject(linitial(path->custom_private));
	scan->custom_private = lsecond(path->custom_private);
	scan->methods = &search_scan_methods;
	return (Plan *) scan;
}

static double
wanted_rows_of(const PlannerInfo *root)
{
	return root->limit_tuples > 0 ? root->limit_tuples : USUAL_WANTED_ROWS;
}

/* The search evaluates a LIMIT or OFFSET for itself, so it takes only one that has no effects. */
static Node *
repeatable_count(PlannerInfo *root, Node *count)
{
	if (count != NULL && !contain_mutable_functions(count) && !contain_subplans(count) &&
		(!root->glob->parallelModeOK || is_parallel_safe(root, count)))
		return count;
	return (Node *) makeNullConst(INT8OID, -1, InvalidOid);
}

static double
selectivity_of(const Ordering *ordering)
{
	const IndexOptInfo *index = ordering->index;

	return Min(clamp_row_est(index->rel->rows) / clamp_row_est(index->tuples), 1);
}

/*
 * The start-up is the pass over the high halves, and the rounds that the limit needs. To give every
 * row, the search does what a scan and a sort would, on top of that.
 */
static void
cost_search(PlannerInfo *root, Path *path, const Ordering *ordering)
{
	const IndexOptInfo *index = ordering->index;
	const RelOptInfo *rel = index->rel;
	double selectivity = selectivity_of(ordering);
	double fetches = search_fetches(wanted_rows_of(root), selectivity);
	double processes = 1 + WORKER_SHARE * path->parallel_workers;
	double index_page_cost = 0;
	double random_cost = 0;
	double sequential_cost = 0;
	QualCost distance;
	Path sorted;

	get_tablespace_page_costs(index->reltablespace, NULL, &index_page_cost);
	get_tablespace_page_costs(rel->reltablespace, &random_cost, &sequential_cost);
	cost_qual_eval_node(&distance, linitial(ordering->expressions), root);

	Cost each_row =
		cpu_tuple_cost + rel->baserestrictcost.per_tuple + selectivity * distance.per_tuple;
	Cost bounding = index->pages / 2.0 * index_page_cost * PAGE_COST_SHARE +
					index->tuples * cpu_operator_cost / 2;
	Cost rounds =
		index_pages_fetched(fetches, rel->pages, 0, root) * random_cost + fetches * each_row;

	cost_sort(&sorted, root, NIL,
#if PG_VERSION_NUM >= 180000
			  0,
#endif
			  Min(rel->pages * sequential_cost, index->tuples * random_cost) +
				  index->tuples * (each_row + cpu_index_tuple_cost),
			  rel->rows, rel->reltarget->width, 0, work_mem, -1);
	if (search_should_finish(fetches, selectivity, index->tuples))
		rounds = sorted.startup_cost;
	path->rows = clamp_row_est(rel->rows / processes);
	path->startup_cost = rel->baserestrictcost.startup + distance.startup + bounding / processes +
						 Min(rounds, sorted.startup_cost);
	path->total_cost = path->startup_cost + sorted.total_cost / processes;
}

static Path *
make_path(PlannerInfo *root, const Ordering *ordering, int workers)
{
	static const CustomPathMethods methods = {"Tensor Search", make_plan, NULL};
	RelOptInfo *rel = ordering->index->rel;
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;
	List *counts = list_make2(repeatable_count(root, root->parse->limitCount),
							  repeatable_count(root, root->parse->limitOffset));
	List *fields = list_make4(
		list_make2_oid(ordering->index->indexoid, function_of(linitial(ordering->expressions))),
		makeInteger(ordering->metric), makeFloat(psprintf("%e", wanted_rows_of(root))),
		makeFloat(psprintf("%e", selectivity_of(ordering))));

	path->pathtype = T_CustomScan;
	path->parent = rel;
	path->pathtarget = rel->reltarget;
	path->parallel_aware = workers > 0;
	path->parallel_safe =
		rel->consider_parallel && is_parallel_safe(root, linitial(ordering->expressions));
	path->parallel_workers = workers;
	path->pathkeys = list_make1(ordering->key);
#if PG_VERSION_NUM >= 150000
	custom->flags = CUSTOMPATH_SUPPORT_PROJECTION;
#endif
	custom->custom_private = list_make2(list_concat_copy(ordering->expressions, counts), fields);
	custom->methods = &methods;
	cost_search(root, path, ordering);
	return path;
}

static void
offer_search(PlannerInfo *root, RelOptInfo *rel, const Ordering *ordering)
{
	Path *alone = make_path(root, ordering, 0);
	int workers = alone->parallel_safe
					  ? compute_parallel_worker(rel, -1, ordering->index->pages / 2.0,
												max_parallel_workers_per_gather)
					  : 0;

	add_path(rel, alone);
	if (workers > 0)
		add_partial_path(rel, make_path(root, ordering, workers));
}

static void
offer_searches(PlannerInfo *root, RelOptInfo *rel, Index position, RangeTblEntry *table)
{
	PathKey *key = root->query_pathkeys != NIL ? linitial(root->query_pathkeys) : NULL;
	ListCell *cell = NULL;

	if (key != NULL && enable_indexscan && table->rtekind == RTE_RELATION && !table->inh &&
		table->tablesample == NULL && bms_is_empty(rel->lateral_relids) && !IS_DUMMY_REL(rel))
		foreach (cell, rel->indexlist)
		{
			Ordering ordering = {.index = lfirst(cell), .key = key};

			if (is_flat_index(ordering.index) && !ordering.index->hypothetical &&
				(ordering.index->indpred == NIL || ordering.index->predOK) &&
				is_ascending_by_float8(key) && match_ordering(&ordering, rel))
				offer_search(root, rel, &ordering);
		}
	if (next_set_rel_pathlist != NULL)
		next_set_rel_pathlist(root, rel, position, table);
}

void
index_paths_install(void)
{
	RegisterCustomScanMethods(&search_scan_methods);
	next_set_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = offer_searches;
}
