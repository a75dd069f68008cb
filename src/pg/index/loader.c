/* Filling a new index with the rows that one process scans, a whole run at a time. */
#include "pg/index/loader.h"

#include "pg/index/runs.h"
#include "pg/storage/fetch.h"
#include "pg/storage/lookahead.h"

#include "access/parallel.h"
#include "access/tableam.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

#define MAX_SAMPLE_BYTES ((size_t) 2 << 20)

typedef struct WaitingRow
{
	ItemPointerData pointer;
	Vector vector;
} WaitingRow;

typedef struct Loader
{
	Relation index;
	MemoryContext memory;
	MemoryContext row_memory;
	bool has_nulls;
	double rows;
	Lookahead lookahead;

	/* These are set by the first vector. */
	Coder *coder;
	Layout layout;
	PGAlignedBlock *pages;

	/* The groups of the present run that are not yet written, and the next slot in the first. */
	uint32 run;
	uint32 group;
	uint32 end_group;
	size_t slot;

	/* A run's first rows wait until its centering has been chosen from them. */
	bool is_centered;
	int waiting_count;
	size_t waiting_bytes;
	WaitingRow waiting[SAMPLE_ROWS];
} Loader;

static void
start_group(Loader *loader)
{
	for (size_t page = 0; page < group_page_count(&loader->layout); page++)
		group_page_start(&loader->layout, loader->group, page, loader->pages[page].data);
	((FlatPage *) loader->pages)->generation = 1;
	loader->slot = 0;
}

static void
finish_group(Loader *loader)
{
	for (size_t page = 0; page < group_page_count(&loader->layout); page++)
		page_write(loader->index, MAIN_FORKNUM, &loader->pages[page], false);
	if (++loader->group < loader->end_group)
		start_group(loader);
}

static void
claim_next_run(FlatMeta *meta, const void *unused)
{
	meta->latest_run = meta->run_count++;
}

static void
start_run(Loader *loader)
{
	loader->run = meta_update(loader->index, claim_next_run, NULL).latest_run;
	loader->group = run_first_group(loader->run);
	loader->end_group = run_first_group(loader->run + 1);
	loader->is_centered = false;
	extend_for_run(loader->index, &loader->layout, loader->run);
	start_group(loader);
}

static void
put_row(Context *cx, Loader *loader, ItemPointer pointer, Vector vector)
{
	RowCode code;

	ASSERT(loader->is_centered && loader->group < loader->end_group);
	CHECK(coder_code(cx, loader->coder, vector, &code));
	for (size_t page = 0; page < group_page_count(&loader->layout); page++)
		group_page_put(&loader->layout, page, loader->pages[page].data, loader->slot, pointer,
					   &code);
	if (++loader->slot == loader->layout.group_rows)
		finish_group(loader);
}

static void
center_run(Context *cx, Loader *loader)
{
	coder_choose_centering(loader->coder);
	centering_write(loader->index, &loader->layout, loader->run, loader->coder->centering, 1,
					false);
	loader->is_centered = true;
	for (int i = 0; i < loader->waiting_count; i++)
	{
		put_row(cx, loader, &loader->waiting[i].pointer, loader->waiting[i].vector);
		pfree((void *) loader->waiting[i].vector.data);
	}
	loader->waiting_count = 0;
	loader->waiting_bytes = 0;
}

static void
sample_row(Context *cx, Loader *loader, ItemPointer pointer, const Tensor *row)
{
	size_t bytes = tensor_bytes(row);
	Vector copy = {row->dtype, memcpy(MemoryContextAlloc(loader->memory, bytes), row->data, bytes)};
	size_t run_rows = run_groups(loader->run) * loader->layout.group_rows;

	CHECK(coder_sample(cx, loader->coder, copy));
	loader->waiting[loader->waiting_count++] = (WaitingRow){*pointer, copy};
	loader->waiting_bytes += bytes;
	if ((size_t) loader->waiting_count == Min(SAMPLE_ROWS, run_rows) ||
		loader->waiting_bytes >= MAX_SAMPLE_BYTES)
		center_run(cx, loader);
}

static void
load_vector(Loader *loader, ItemPointer pointer, Datum value)
{
	BEGIN_CALL(cx);
	Tensor row = tensor_of_datum(cx, value);

	if (loader->coder == NULL)
	{
		accept_vector(loader->index, &row);
		loader->layout = layout_for(row.count);
		loader->pages =
			MemoryContextAlloc(loader->memory, BLCKSZ * group_page_count(&loader->layout));
		CHECK(coder_create(cx, loader->memory, row.count, &loader->coder));
	}
	check_vector(loader->index, &row, (int32) loader->layout.shape.length);
	if (loader->group == loader->end_group)
		start_run(loader);
	if (loader->is_centered)
		put_row(cx, loader, pointer, (Vector){row.dtype, row.data});
	else
		sample_row(cx, loader, pointer, &row);
	loader->rows++;
}

static void
load_row(Relation index, ItemPointer pointer, Datum *values, bool *nulls, bool is_alive,
		 void *argument)
{
	Loader *loader = argument;
	MemoryContext before = MemoryContextSwitchTo(loader->row_memory);

	loader->has_nulls |= nulls[0];
	if (!nulls[0])
	{
		guess_next_row(&loader->lookahead, (struct varlena *) DatumGetPointer(values[0]));
		load_vector(loader, pointer, values[0]);
		finish_prefetch(&loader->lookahead);
	}
	MemoryContextSwitchTo(before);
	MemoryContextReset(loader->row_memory);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, (int64) loader->rows);
}

/* Later inserts get the rest of the run. */
static void
finish_run(Loader *loader)
{
	BEGIN_CALL(cx);

	if (!loader->is_centered)
		center_run(cx, loader);

	uint32 first_with_room = loader->group;

	while (loader->group < loader->end_group)
		finish_group(loader);
	offer_groups(loader->index, &loader->layout, first_with_room, loader->end_group);
}

IndexBuildResult
load_rows(Relation table, Relation index, IndexInfo *info, TableScanDesc scan)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "tensor_flat build", ALLOCSET_DEFAULT_SIZES);
	Loader loader = {.index = index,
					 .memory = memory,
					 .row_memory =
						 AllocSetContextCreate(memory, "tensor_flat row", ALLOCSET_DEFAULT_SIZES)};
	double table_rows = table_index_build_scan(table, index, info, true, !IsParallelWorker(),
											   load_row, &loader, scan);

	if (loader.coder != NULL)
		finish_run(&loader);
	if (loader.has_nulls)
		note_null(index);
	MemoryContextDelete(memory);
	return (IndexBuildResult){table_rows, loader.rows};
}
