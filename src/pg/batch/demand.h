/*
 * How many rows a batch node is sure to be asked for. It reads no more than that from its child, so
 * any error on the way is one that the statement would have met without it.
 *
 * The planner works out what the number depends on; see planner/demand.h.
 */
#pragma once

#include "postgres.h"

#include "nodes/execnodes.h"

#define ALL_ROWS PG_INT64_MAX

/* What it means for a node if the executor is run for a count of rows, and not for all. */
typedef enum RunCount
{
	RUN_COUNT_IGNORED,
	/* The node is asked for at least as many rows as the run still lacks. */
	RUN_COUNT_PASSES,
	/* The node may be stopped after any row. */
	RUN_COUNT_STOPS
} RunCount;

typedef struct DemandState
{
	struct ExecutorRunInfo *run;
	RunCount run_count;
	/* The nodes above that can stop this one: their ids, and their states once those are found. */
	List *stopper_ids;
	List *stoppers;
} DemandState;

void demand_install(void);

void demand_start(DemandState *demand, EState *estate, RunCount run_count, List *stopper_ids);

/* At least 1, since the node is being asked for a row. */
int64 rows_demanded(DemandState *demand);

/* The bound that the nearest LIMIT above would give a sort, or -1. */
int64 demand_sort_bound(DemandState *demand);
