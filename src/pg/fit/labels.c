/* predict_label(), for one row and for a batch. Its result is text, so it is no node of a graph. */
#include "pg/arguments.h"
#include "pg/batch/function.h"
#include "pg/fit/value_text.h"
#include "pg/functions/models.h"
#include "pg/storage/fetch.h"

#include "core/ops/model/apply.h"

#include "utils/builtins.h"

#define BATCH_ROWS 192
/* The rows that are stacked at once stay in the L2 cache. */
#define STACK_BYTES ((size_t) 256 << 10)

static OpenModel *
classifier_of(Context *cx, FunctionCallInfo fcinfo, Datum datum)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (function->fn_extra == NULL)
		function->fn_extra = model_source_create(argument_expression(fcinfo, 0), function->fn_mcxt);

	OpenModel *open = model_fetch(cx, function->fn_extra, datum);

	CHECK(model_check_kind(cx, &open->model, KIND_BIT(MODEL_LOGISTIC), "predict_label"));
	return open;
}

static Datum
label_datum(OpenModel *open, size_t position)
{
	const char **labels = open->derived;

	if (labels == NULL)
	{
		labels = MemoryContextAllocHuge(open->cached.pool, sizeof(char *) * open->model.outputs);
		labels[0] = open->model.parts[PART_CLASSES].data;
		for (size_t i = 1; i < open->model.outputs; i++)
			labels[i] = next_text(labels[i - 1]);
		open->derived = (void *) labels;
	}
	return CStringGetTextDatum(server_text(labels[position]));
}

ENTRY_POINT(tensor_predict_label)
{
	BEGIN_CALL(cx);
	OpenModel *open = classifier_of(cx, fcinfo, PG_GETARG_DATUM(0));
	Tensor x = tensor_arg(cx, fcinfo, 1);
	size_t position = 0;

	CHECK(model_check_sample(cx, &open->model, &x.shape) &&
		  model_classify(cx, &open->model, (Vector){x.dtype, x.data}, 1, &position));
	return end_call(cx, label_datum(open, position));
}

static bool
has_null(const Batch *batch, int row)
{
	return batch_argument(batch, 0, row).isnull || batch_argument(batch, 1, row).isnull;
}

/* Classifies the rows from `first` on that share its model and dtype. Gives how many. */
static int
classify_run(Context *cx, Batch *batch, int first)
{
	Datum model = batch_argument(batch, 0, first).value;
	OpenModel *open = classifier_of(cx, batch->fcinfo, model);
	Tensor x = tensor_of_datum(cx, batch_argument(batch, 1, first).value);

	CHECK(model_check_sample(cx, &open->model, &x.shape));

	DType dtype = x.dtype;
	size_t bytes = tensor_bytes(&x);
	int most = (int) Min(Min(BATCH_ROWS, batch->rows - first), (int) (STACK_BYTES / bytes) + 1);
	size_t positions[BATCH_ROWS];
	char *rows = NULL;
	int count = 0;

	CHECK(ALLOCATE(cx, rows, (size_t) most * bytes));

	int mark = cx->held_count;

	while (x.dtype == dtype)
	{
		CHECK(model_check_sample(cx, &open->model, &x.shape) &&
			  context_copy(cx, rows + (size_t) count * bytes, x.data, bytes));
		context_release(cx, mark);
		if (++count == most || has_null(batch, first + count) ||
			batch_argument(batch, 0, first + count).value != model)
			break;
		x = tensor_of_datum(cx, batch_argument(batch, 1, first + count).value);
	}
	CHECK(model_classify(cx, &open->model, (Vector){dtype, rows}, (size_t) count, positions));
	for (int i = 0; i < count; i++)
		batch->results[first + i] = (NullableDatum){label_datum(open, positions[i]), false};
	if (open->model.outputs > 2 || bytes <= SHORT_SAMPLE_BYTES)
		batch->wanted_rows = BATCH_ROWS;
	batch->row_bytes =
		Max(batch->row_bytes, 2 * VARSIZE(DatumGetPointer(batch->results[first].value)));
	context_release(cx, 0);
	return count;
}

extern PGDLLEXPORT BatchFunction tensor_predict_label_batch;

void
tensor_predict_label_batch(Batch *batch)
{
	BEGIN_CALL(cx);

	for (int row = 0; row < batch->rows;)
	{
		batch->results[row] = (NullableDatum){0, true};
		for (int count = has_null(batch, row) ? 1 : classify_run(cx, batch, row); count > 0;
			 count--)
			batch->is_done[row++] = true;
	}
	/* NULL rows say nothing of whether batches gain. */
	if (batch->row_bytes == 0)
		batch->wanted_rows = BATCH_ROWS;
}
