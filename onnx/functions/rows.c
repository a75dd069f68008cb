/* Sorting the rows of a batch by the model that they name, and finding those that repeat. */
#include "onnx/functions/rows.h"

#include "miscadmin.h"

/* Beyond this, the fixed cost of a run no longer shows. */
#define WANTED_ROWS 1024

static bool
has_null(const Batch *batch, int row)
{
	for (int i = 0; i < batch->fcinfo->nargs; i++)
		if (batch_argument(batch, i, row).isnull)
			return true;
	return false;
}

/* For rows without a NULL. */
static bool
same_arguments(const Batch *batch, int count, int row, int other)
{
	for (int i = 0; i < count; i++)
	{
		const BatchArgument *argument = &batch->arguments[i];

		if (!argument->is_shared &&
			!same_stored_value(argument->values[row].value, argument->values[other].value))
			return false;
	}
	return true;
}

/* Where a row that is not computed itself gets its result. */
typedef struct Origin
{
	/* An earlier row with the same arguments, or -1. */
	int row;
	/* The entry that waits for this row's result, or NULL. */
	MemoEntry *entry;
} Origin;

/*
 * Gives the row's result if it is known, and otherwise 0. An entry's `row` may be a failed batch's.
 */
static Datum
find_origin(const Batch *batch, Site *site, Memo *memo, int row, Origin *origins)
{
	NullableDatum arguments[FUNC_MAX_ARGS];
	int count = batch->fcinfo->nargs;
	bool is_first = row == 0 || batch->results[row - 1].isnull;

	if (!is_first && same_arguments(batch, count, row, row - 1))
	{
		origins[row].row = row - 1;
		return 0;
	}
	if (!is_first && memo->has_given_up)
		return 0;
	get_arguments(batch, row, arguments);

	Datum result = is_first ? site_recall(site, arguments) : 0;
	MemoEntry *entry = result == 0 ? memo_enter(memo, arguments, count) : NULL;

	if (entry == NULL)
		return result;
	if (entry->result != 0)
		return copy_varlena(CurrentMemoryContext, entry->result);
	if (entry->row >= 0 && entry->row < row && origins[entry->row].entry == entry)
		origins[row].row = entry->row;
	else
	{
		entry->row = row;
		origins[row].entry = entry;
	}
	return 0;
}

/* Lists the rows that need a run, and returns how many there are. */
static int
find_new_rows(Batch *batch, Site *site, Memo *memo, int *rows, Origin *origins)
{
	int count = 0;

	for (int row = 0; row < batch->rows; row++)
	{
		bool is_null = has_null(batch, row);

		origins[row] = (Origin){.row = -1};

		Datum result = is_null ? 0 : find_origin(batch, site, memo, row, origins);

		batch->results[row] = (NullableDatum){result, is_null};
		batch->is_done[row] = is_null || result != 0;
		if (!batch->is_done[row] && origins[row].row < 0)
			rows[count++] = row;
	}
	return count;
}

/* Moves the rows with the first one's key to the front, and returns how many they are. */
static int
gather_group(const Batch *batch, int key_count, int *rows, int count)
{
	int gathered = 1;

	for (int i = 1; i < count; i++)
		if (same_arguments(batch, key_count, rows[0], rows[i]))
		{
			int row = rows[i];

			rows[i] = rows[gathered];
			rows[gathered++] = row;
		}
	return gathered;
}

static void
finish_rows(Batch *batch, Site *site, Memo *memo, const Origin *origins)
{
	NullableDatum arguments[FUNC_MAX_ARGS];
	int last = batch->rows - 1;

	for (int row = 0; row <= last; row++)
		if (origins[row].row >= 0)
		{
			batch->results[row] = batch->results[origins[row].row];
			batch->is_done[row] = batch->is_done[origins[row].row];
		}
		else if (origins[row].entry != NULL && batch->is_done[row])
			memo_set_result(memo, origins[row].entry, batch->results[row].value);
	if (batch->is_done[last] && !batch->results[last].isnull)
	{
		get_arguments(batch, last, arguments);
		site_remember(site, arguments, batch->results[last].value);
	}
}

void
rows_compute(Batch *batch, int key_count, GroupFunction *function)
{
	Site *site = site_of(batch->fcinfo);
	int *rows = palloc(sizeof(int) * (size_t) batch->rows);
	Origin *origins = palloc(sizeof(Origin) * (size_t) batch->rows);
	Memo *memo = site_memo(site);
	int count = find_new_rows(batch, site, memo, rows, origins);
	size_t bytes_used = 0;
	RowGroup group = {.batch = batch, .bytes_used = &bytes_used};
	bool may_gain = count == 0;

	ASSERT(batch->rows > 0 && key_count >= 1 && key_count <= batch->fcinfo->nargs);
	for (int first = 0; first < count; first += group.count)
	{
		CHECK_FOR_INTERRUPTS();
		group.rows = &rows[first];
		group.count = gather_group(batch, key_count, group.rows, count - first);
		group.bound = site_find_or_load(site, batch_argument(batch, 0, rows[first]).value);
		if (group.bound.is_batchable)
			may_gain |= function(&group);
	}
	session_release_output();
	finish_rows(batch, site, memo, origins);

	size_t rows_done = 0;

	for (int row = 0; row < batch->rows; row++)
		rows_done += batch->is_done[row];
	batch->wanted_rows = may_gain ? WANTED_ROWS : 0;
	batch->row_bytes = bytes_used / Max(rows_done, 1);
}
