/* Adding one row to a tensor_flat index. */
#include "pg/index/method.h"

#include "pg/index/runs.h"
#include "pg/storage/fetch.h"

#include "access/generic_xlog.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "storage/smgr.h"

#define NO_GROUP PG_UINT32_MAX

/* It lasts for a statement. */
typedef struct Inserter
{
	Layout layout;
	Coder *coder;
	/* The group that rows go to, and the generation of the centering that the coder has for it. */
	uint32 group;
	uint32 generation;
} Inserter;

static void
choose_group(Relation index, Inserter *inserter, uint32 group)
{
	const Layout *layout = &inserter->layout;

	inserter->group = group;
	inserter->generation =
		centering_read(index, layout, run_of_group(group), inserter->coder->centering, NULL);
	coder_use_centering(inserter->coder);
	RelationSetTargetBlock(index, group_block(layout, group, true));
}

/* A connection goes on with the group that its last statement used. */
static Inserter *
start_inserter(Context *cx, Relation index, const Tensor *vector, MemoryContext memory)
{
	FlatMeta meta = accept_vector(index, vector);
	BlockNumber target = RelationGetTargetBlock(index);
	Inserter *inserter = MemoryContextAlloc(memory, sizeof(Inserter));
	uint32 group = 0;

	*inserter = (Inserter){.layout = layout_for(vector->count), .group = NO_GROUP};
	CHECK(coder_create(cx, memory, vector->count, &inserter->coder));
	if (target < run_first_block(&inserter->layout, meta.run_count) &&
		group_of_block(&inserter->layout, target, &group))
		choose_group(index, inserter, group);
	return inserter;
}

/* The group's size if it has no slot for a row of this generation. */
static size_t
free_slot(const Layout *layout, Page head, uint32 generation)
{
	size_t slots = head_slots(layout, head);
	size_t slot = 0;

	if (generation == 0 ||
		(((FlatPage *) head)->generation != generation && head_row_count(layout, head) > 0))
		return layout->group_rows;
	while (slot < slots && ItemPointerIsValid(&head_pointers(layout, head)[slot]))
		slot++;
	return slot;
}

/*
 * The head stays locked throughout. It is in the last WAL record, so after a crash a slot that has
 * a pointer also has all of its code.
 */
static void
write_row(Relation index, const Inserter *inserter, Buffer head, size_t slot, ItemPointer row,
		  const RowCode *code)
{
	const Layout *layout = &inserter->layout;

	for (size_t end = group_page_count(layout), first = 0; end > 0; end = first)
	{
		GenericXLogState *record = GenericXLogStart(index);
		Buffer buffers[MAX_GENERIC_XLOG_PAGES];

		first = end - Min(end, MAX_GENERIC_XLOG_PAGES);
		for (size_t page = first; page < end; page++)
		{
			Buffer buffer =
				page == 0 ? head
						  : ReadBuffer(index, group_page_block(layout, inserter->group, page));

			if (page > 0)
				page_lock(index, buffer, BUFFER_LOCK_EXCLUSIVE, PAGE_CODES);
			buffers[page - first] = buffer;

			Page image = GenericXLogRegisterBuffer(record, buffer, 0);

			group_page_put(layout, page, image, slot, row, code);
			if (page == 0)
				((FlatPage *) image)->generation = inserter->generation;
		}
		GenericXLogFinish(record);
		for (size_t page = Max(first, 1); page < end; page++)
			UnlockReleaseBuffer(buffers[page - first]);
	}
}

static bool
insert_into_group(Context *cx, Relation index, Inserter *inserter, ItemPointer row, Vector vector)
{
	const Layout *layout = &inserter->layout;
	RowCode code;

	CHECK(coder_code(cx, inserter->coder, vector, &code));

	Buffer head = ReadBuffer(index, group_block(layout, inserter->group, true));
	size_t slot = free_slot(layout, page_lock(index, head, BUFFER_LOCK_EXCLUSIVE, PAGE_HEAD),
							inserter->generation);

	if (slot < layout->group_rows)
		write_row(index, inserter, head, slot, row, &code);
	UnlockReleaseBuffer(head);
	if (slot == layout->group_rows)
		note_full_group(index, layout, inserter->group);
	return slot < layout->group_rows;
}

bool
flat_insert(Relation index, Datum *values, bool *nulls, ItemPointer row, Relation table,
			IndexUniqueCheck unique, bool is_unchanged, IndexInfo *info)
{
	BEGIN_CALL(cx);

	if (nulls[0])
	{
		note_null(index);
		return false;
	}

	Tensor tensor = tensor_of_datum(cx, values[0]);
	Vector vector = {tensor.dtype, tensor.data};

	if (info->ii_AmCache == NULL)
		info->ii_AmCache = start_inserter(cx, index, &tensor, info->ii_Context);

	Inserter *inserter = info->ii_AmCache;

	check_vector(index, &tensor, (int32) inserter->layout.shape.length);
	while (inserter->group == NO_GROUP || !insert_into_group(cx, index, inserter, row, vector))
	{
		CHECK_FOR_INTERRUPTS();
		/* Finding room may use the coder. */
		inserter->group = NO_GROUP;
		choose_group(index, inserter,
					 group_with_room(cx, index, &inserter->layout, inserter->coder, vector));
	}
	context_release(cx, 0);
	return false;
}
