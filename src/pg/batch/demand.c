/* How many rows a batch node is sure to be asked for. */
#include "pg/batch/demand.h"

#include "core/base/assert.h"

#include "common/int.h"
#include "executor/executor.h"
#include "lib/ilist.h"
#include "nodes/nodeFuncs.h"

/* The latest call of ExecutorRun() for a statement that has batch nodes. */
typedef struct ExecutorRunInfo
{
	EState *estate;
	/* NULL if there has been none. EvalPlanQual, which rechecks one row, never makes that call. */
	PlanState *root;
	/* 0 for all rows. */
	uint64 count;
	dlist_node in_runs;
	MemoryContextCallback on_reset;
} ExecutorRunInfo;

static dlist_head runs = DLIST_STATIC_INIT(runs);
static ExecutorRun_hook_type next_executor_run;

static ExecutorRunInfo *
find_run(const EState *estate)
{
	dlist_iter each;

	dlist_foreach(each, &runs)
	{
		ExecutorRunInfo *run = dlist_container(ExecutorRunInfo, in_runs, each.cur);

		if (run->estate == estate)
			return run;
	}
	return NULL;
}

static void
forget_run(void *run)
{
	dlist_delete(&((ExecutorRunInfo *) run)->in_runs);
}

#if PG_VERSION_NUM < 180000
#define BEFORE_18(argument) , argument
#else
#define BEFORE_18(argument)
#endif

static void
note_count_and_run(QueryDesc *query, ScanDirection direction, uint64 count BEFORE_18(bool once))
{
	ExecutorRunInfo *run = find_run(query->estate);

	if (run != NULL)
	{
		run->root = query->planstate;
		run->count = count;
	}
	(next_executor_run != NULL ? next_executor_run : standard_ExecutorRun)(query, direction,
																		   count BEFORE_18(once));
}

void
demand_install(void)
{
	next_executor_run = ExecutorRun_hook;
	ExecutorRun_hook = note_count_and_run;
}

void
demand_start(DemandState *demand, EState *estate, RunCount run_count, List *stopper_ids)
{
	ExecutorRunInfo *run = find_run(estate);

	if (run == NULL)
	{
		run = MemoryContextAlloc(estate->es_query_cxt, sizeof(ExecutorRunInfo));
		*run = (ExecutorRunInfo){.estate = estate, .on_reset = {forget_run, run, NULL}};
		MemoryContextRegisterResetCallback(estate->es_query_cxt, &run->on_reset);
		dlist_push_head(&runs, &run->in_runs);
	}
	*demand = (DemandState){run, run_count, stopper_ids, NIL};
}

/* Stops the walk once it has found them all. They are found from the root down. */
static bool
collect_stoppers(PlanState *node, void *argument)
{
	DemandState *demand = argument;

	if (list_member_int(demand->stopper_ids, node->plan->plan_node_id))
		demand->stoppers = list_append_unique_ptr(demand->stoppers, node);
	return list_length(demand->stoppers) == list_length(demand->stopper_ids) ||
		   planstate_tree_walker(node, collect_stoppers, demand);
}

/* False if one is missing, as a node above a Gather is in a worker. */
static bool
find_stoppers(DemandState *demand)
{
	if (demand->run->root != NULL && demand->stoppers == NIL && demand->stopper_ids != NIL)
	{
		MemoryContext before = MemoryContextSwitchTo(demand->run->estate->es_query_cxt);

		collect_stoppers(demand->run->root, demand);
		MemoryContextSwitchTo(before);
	}
	return demand->run->root != NULL &&
		   list_length(demand->stoppers) == list_length(demand->stopper_ids);
}

static int64
rows_of_limit(const LimitState *limit)
{
	int64 rows = 0;

	return limit->noCount || pg_add_s64_overflow(limit->offset, limit->count, &rows) ? ALL_ROWS
																					 : rows;
}

static int64
rows_until_stop(const PlanState *stopper)
{
	/* A hash join reads one outer row, and no more if its hash table then turns out empty. */
	if (IsA(stopper, HashJoinState))
		return ((const HashJoinState *) stopper)->hj_HashTable != NULL ? ALL_ROWS : 1;
	ASSERT(IsA(stopper, LimitState));
	return rows_of_limit((const LimitState *) stopper) - ((const LimitState *) stopper)->position;
}

int64
rows_demanded(DemandState *demand)
{
	const ExecutorRunInfo *run = demand->run;
	int64 rows = ALL_ROWS;
	ListCell *cell = NULL;

	if (!find_stoppers(demand) || (run->count > 0 && demand->run_count == RUN_COUNT_STOPS))
		return 1;
	if (run->count > 0 && demand->run_count == RUN_COUNT_PASSES)
		rows = (int64) Min(run->count - run->estate->es_processed, (uint64) ALL_ROWS);
	foreach (cell, demand->stoppers)
	{
		int64 own = rows_until_stop(lfirst(cell));

		rows = Min(rows, own);
	}
	return Max(rows, 1);
}

int64
demand_sort_bound(DemandState *demand)
{
	if (!find_stoppers(demand))
		return -1;

	const LimitState *limit = llast_node(LimitState, demand->stoppers);

	ASSERT(IsA(limit, LimitState));
	return limit->limitOption == LIMIT_OPTION_WITH_TIES || rows_of_limit(limit) == ALL_ROWS
			   ? -1
			   : rows_of_limit(limit);
}
