/* Building a tensor_flat index, alone or with parallel workers. Each fills runs of its own. */
#include "pg/index/method.h"

#include "pg/catalog.h"
#include "pg/index/loader.h"
#include "pg/index/pages.h"

#include "access/parallel.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "access/xloginsert.h"
#include "catalog/index.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "storage/spin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#define SHARED_BUILD_KEY 1
#define TABLE_SCAN_KEY 2

typedef struct SharedBuild
{
	Oid table;
	Oid index;
	bool is_concurrent;
	slock_t mutex;
	IndexBuildResult totals;
	bool has_broken_chain;
} SharedBuild;

static void
load_share(shm_toc *contents, Relation table, Relation index)
{
	SharedBuild *shared = shm_toc_lookup(contents, SHARED_BUILD_KEY, false);
	IndexInfo *info = BuildIndexInfo(index);

	info->ii_Concurrent = shared->is_concurrent;

	IndexBuildResult own =
		load_rows(table, index, info,
				  table_beginscan_parallel(table, shm_toc_lookup(contents, TABLE_SCAN_KEY, false)));

	SpinLockAcquire(&shared->mutex);
	shared->totals.heap_tuples += own.heap_tuples;
	shared->totals.index_tuples += own.index_tuples;
	shared->has_broken_chain |= info->ii_BrokenHotChain;
	SpinLockRelease(&shared->mutex);
}

extern PGDLLEXPORT void tensor_flat_build_worker(dsm_segment *segment, shm_toc *contents);

/* It takes the locks that its leader holds. */
void
tensor_flat_build_worker(dsm_segment *segment, shm_toc *contents)
{
	const SharedBuild *shared = shm_toc_lookup(contents, SHARED_BUILD_KEY, false);
	LOCKMODE table_lock = shared->is_concurrent ? ShareUpdateExclusiveLock : ShareLock;
	LOCKMODE index_lock = shared->is_concurrent ? RowExclusiveLock : AccessExclusiveLock;
	Relation table = table_open(shared->table, table_lock);
	Relation index = index_open(shared->index, index_lock);

	load_share(contents, table, index);
	index_close(index, index_lock);
	table_close(table, table_lock);
}

static IndexBuildResult
load_in_parallel(Relation table, Relation index, IndexInfo *info, int workers)
{
	EnterParallelMode();

	ParallelContext *parallel =
		CreateParallelContext("$libdir/tensor", "tensor_flat_build_worker", workers);
	Snapshot snapshot =
		info->ii_Concurrent ? RegisterSnapshot(GetTransactionSnapshot()) : SnapshotAny;
	Size scan_bytes = table_parallelscan_estimate(table, snapshot);

	shm_toc_estimate_chunk(&parallel->estimator, sizeof(SharedBuild));
	shm_toc_estimate_chunk(&parallel->estimator, scan_bytes);
	shm_toc_estimate_keys(&parallel->estimator, 2);
	InitializeParallelDSM(parallel);

	SharedBuild *shared = shm_toc_allocate(parallel->toc, sizeof(SharedBuild));
	ParallelTableScanDesc scan = shm_toc_allocate(parallel->toc, scan_bytes);

	*shared = (SharedBuild){.table = RelationGetRelid(table),
							.index = RelationGetRelid(index),
							.is_concurrent = info->ii_Concurrent};
	SpinLockInit(&shared->mutex);
	table_parallelscan_initialize(table, scan, snapshot);
	shm_toc_insert(parallel->toc, SHARED_BUILD_KEY, shared);
	shm_toc_insert(parallel->toc, TABLE_SCAN_KEY, scan);
	LaunchParallelWorkers(parallel);
	elog(DEBUG1, "coding rows with %d parallel workers", parallel->nworkers_launched);
	load_share(parallel->toc, table, index);
	WaitForParallelWorkersToFinish(parallel);

	IndexBuildResult totals = shared->totals;

	info->ii_BrokenHotChain |= shared->has_broken_chain;
	if (info->ii_Concurrent)
		UnregisterSnapshot(snapshot);
	DestroyParallelContext(parallel);
	ExitParallelMode();
	return totals;
}

static int
workers_for(Relation table, Relation index, const IndexInfo *info)
{
#if PG_VERSION_NUM >= 170000
	return info->ii_ParallelWorkers;
#else
	/* These versions choose a number only for a btree. */
	return plan_create_index_workers(RelationGetRelid(table), RelationGetRelid(index));
#endif
}

IndexBuildResult *
flat_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	Oid type = getBaseType(TupleDescAttr(RelationGetDescr(index), 0)->atttypid);
	int workers = workers_for(table, index, info);

	/* A superuser could make an operator class for another type. */
	if (!is_tensor_type(type))
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("a tensor_flat index cannot hold type %s", format_type_be(type))));
	meta_create(index, MAIN_FORKNUM);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PROGRESS_CODING_ROWS);
	*result = workers > 0 ? load_in_parallel(table, index, info, workers)
						  : load_rows(table, index, info, NULL);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, (int64) result->index_tuples);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PROGRESS_WRITING_WAL);
	if (RelationNeedsWAL(index))
		log_newpage_range(index, MAIN_FORKNUM, 0, RelationGetNumberOfBlocks(index), true);
	return result;
}
