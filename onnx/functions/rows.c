/*
 * Sorting the rows of a batch by the model that they name.
 *
 * No model is loaded here, because that can fail. Its first row is left undone, and loads it.
 */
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

static void
get_arguments(const Batch *batch, int row, NullableDatum *arguments)
{
	for (int i = 0; i < batch->fcinfo->nargs; i++)
		arguments[i] = batch_argument(batch, i, row);
}

/*
 * Lists the rows that need a run, and returns how many there are. A row that repeats the one before
 * it is only marked, as the rows of a join often do.
 */
static int
find_new_rows(Batch *batch, Site *site, int *rows, bool *repeats)
{
	NullableDatum arguments[FUNC_MAX_ARGS];
	int count = 0;
	bool follows_null = true;

	for (int row = 0; row < batch->rows; row++)
	{
		bool is_null = has_null(batch, row);
		Datum result = 0;

		if (!is_null && follows_null)
		{
			get_arguments(batch, row, arguments);
			result = site_recall(site, arguments);
		}
		batch->results[row] = (NullableDatum){result, is_null};
		batch->is_done[row] = is_null || result != 0;
		repeats[row] =
			!is_null && !follows_null && same_arguments(batch, batch->fcinfo->nargs, row, row - 1);
		if (!batch->is_done[row] && !repeats[row])
			rows[count++] = row;
		follows_null = is_null;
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
finish_rows(Batch *batch, Site *site, const bool *repeats)
{
	NullableDatum arguments[FUNC_MAX_ARGS];
	int last = batch->rows - 1;

	for (int row = 1; row <= last; row++)
		if (repeats[row])
		{
			batch->results[row] = batch->results[row - 1];
			batch->is_done[row] = batch->is_done[row - 1];
		}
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
	bool *repeats = palloc((size_t) batch->rows);
	int count = find_new_rows(batch, site, rows, repeats);
	size_t bytes_used = 0;
	RowGroup group = {.batch = batch, .bytes_used = &bytes_used};
	bool may_gain = count == 0;

	ASSERT(batch->rows > 0 && key_count >= 1 && key_count <= batch->fcinfo->nargs);
	for (int first = 0; first < count; first += group.count)
	{
		CHECK_FOR_INTERRUPTS();
		group.rows = &rows[first];
		group.count = gather_group(batch, key_count, group.rows, count - first);
		if (!site_find_loaded(site, batch_argument(batch, 0, rows[first]).value, &group.bound))
			may_gain = true;
		else if (group.bound.is_batchable)
			may_gain |= function(&group);
	}
	session_release_output();
	finish_rows(batch, site, repeats);

	size_t rows_done = 0;

	for (int row = 0; row < batch->rows; row++)
		rows_done += batch->is_done[row];
	batch->wanted_rows = may_gain ? WANTED_ROWS : 0;
	batch->row_bytes = bytes_used / Max(rows_done, 1);
}
