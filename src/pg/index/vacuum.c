/*
 * VACUUM of a tensor_flat index.
 *
 * It does not wait for searches, though they remember slots and row pointers without a pin. A
 * search has an MVCC snapshot. VACUUM frees only what that snapshot cannot see, and whatever then
 * takes a slot or a pointer was written after the snapshot, and cannot be seen either.
 */
#include "pg/index/method.h"

#include "pg/index/runs.h"

#include "access/generic_xlog.h"
#include "commands/vacuum.h"
#include "storage/indexfsm.h"

typedef struct Sweep
{
	IndexVacuumInfo *info;
	IndexBulkDeleteResult *result;
	/* NULL to only count the rows and list the free space. */
	IndexBulkDeleteCallback is_dead;
	void *argument;
	Layout layout;
} Sweep;

static void
empty_dead_slots(const Sweep *sweep, Buffer buffer)
{
	const Layout *layout = &sweep->layout;
	ItemPointer rows = head_pointers(layout, BufferGetPage(buffer));
	size_t slots = head_slots(layout, BufferGetPage(buffer));
	GenericXLogState *record = NULL;
	Page image = NULL;

	for (size_t slot = 0; slot < slots; slot++)
	{
		if (!ItemPointerIsValid(&rows[slot]) || !sweep->is_dead(&rows[slot], sweep->argument))
			continue;
		if (record == NULL)
		{
			record = GenericXLogStart(sweep->info->index);
			image = GenericXLogRegisterBuffer(record, buffer, 0);
		}
		ItemPointerSetInvalid(&head_pointers(layout, image)[slot]);
		head_summaries(layout, image).norms[slot] = NORM_OF_EMPTY_SLOT;
		sweep->result->tuples_removed++;
	}
	if (record != NULL)
		GenericXLogFinish(record);
}

/* Returns how many rows it has left. */
static size_t
sweep_group(const Sweep *sweep, uint32 group)
{
	Relation index = sweep->info->index;

#if PG_VERSION_NUM >= 180000
	vacuum_delay_point(false);
#else
	vacuum_delay_point();
#endif

	Buffer buffer =
		ReadBufferExtended(index, MAIN_FORKNUM, group_block(&sweep->layout, group, true),
						   RBM_NORMAL, sweep->info->strategy);
	Page head =
		page_lock(index, buffer, sweep->is_dead != NULL ? BUFFER_LOCK_EXCLUSIVE : BUFFER_LOCK_SHARE,
				  PAGE_HEAD);

	if (sweep->is_dead != NULL)
		empty_dead_slots(sweep, buffer);

	size_t rows = head_row_count(&sweep->layout, head);

	UnlockReleaseBuffer(buffer);
	return rows;
}

static void
sweep_run(const Sweep *sweep, uint32 run)
{
	const Layout *layout = &sweep->layout;
	Relation index = sweep->info->index;
	uint32 first = run_first_group(run);
	uint32 end = run_first_group(run + 1);
	size_t run_rows = 0;

	for (uint32 group = first; group < end; group++)
	{
		size_t rows = sweep_group(sweep, group);

		run_rows += rows;
		if (rows < layout->group_rows)
			RecordFreeIndexPage(index, group_block(layout, group, true));
	}
	sweep->result->num_index_tuples += (double) run_rows;
	if (run_rows > 0)
	{
		RecordUsedIndexPage(index, run_first_block(layout, run));
		return;
	}
	for (uint32 group = first; group < end; group++)
		note_full_group(index, layout, group);
	RecordFreeIndexPage(index, run_first_block(layout, run));
	sweep->result->pages_free += run_first_block(layout, run + 1) - run_first_block(layout, run);
}

IndexBulkDeleteResult *
flat_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *result,
				 IndexBulkDeleteCallback is_dead, void *argument)
{
	FlatMeta meta = meta_read(info->index);
	Sweep sweep = {info, result != NULL ? result : palloc0(sizeof(IndexBulkDeleteResult)), is_dead,
				   argument, layout_for((size_t) Max(meta.length, 0))};

	sweep.result->num_index_tuples = 0;
	sweep.result->pages_free = 0;
	for (uint32 run = 0; run < meta.run_count; run++)
		sweep_run(&sweep, run);
	IndexFreeSpaceMapVacuum(info->index);
	sweep.result->num_pages = RelationGetNumberOfBlocks(info->index);
	return sweep.result;
}

IndexBulkDeleteResult *
flat_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *result)
{
	return info->analyze_only || result != NULL ? result : flat_bulk_delete(info, NULL, NULL, NULL);
}
