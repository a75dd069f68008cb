/* Small models of each kind, for the C tests and the fuzzers. */
#include "support/models.h"

#include "core/fit/encoder.h"
#include "core/fit/kmeans.h"
#include "core/fit/logistic.h"
#include "core/fit/one_pass.h"
#include "core/ops/model/apply.h"

#include <stdlib.h>

#define ROWS 6
#define CLASSES 3

typedef struct RowsInMemory
{
	TrainingRows rows;
	f64 *values;
} RowsInMemory;

static const void *
read_in_place(Context *cx, const TrainingRows *rows, size_t first, size_t count, void *buffer)
{
	return ((const RowsInMemory *) rows)->values + first * rows->width;
}

/* Each is a rotation of x, brought into [-1, 1], and ends with its class. */
static bool
make_rows(Context *cx, const Tensor *x, RowsInMemory *made)
{
	size_t width = x->count + 1;

	TRY(check_sample_shape(cx, &x->shape));
	*made = (RowsInMemory){{ROWS, width, DT_f64, CLASSES, read_in_place, NULL}, NULL};
	TRY(ALLOCATE(cx, made->values, ROWS * width));
	for (size_t row = 0; row < ROWS; row++)
	{
		for (size_t i = 0; i < x->count; i++)
		{
			f64 value = (f64) element_value(x->dtype, x->data, (i + row) % x->count);

			made->values[row * width + i] = sin((isfinite(value) ? value : 0) + (f64) (row * row));
		}
		made->values[row * width + x->count] = (f64) (row % CLASSES);
	}
	return true;
}

/* With few rows and no penalty, the ridge takes the way for singular equations. */
static bool
fit_in_one_pass(Context *cx, ModelKind kind, const RowsInMemory *made, StoredModel *stored)
{
	size_t width = made->rows.width - 1;
	OnePassOptions options = {0, kind == MODEL_PCA ? (i32) LESSER(width, ROWS) : 0, 0};
	OnePassState *states[2] = {NULL};

	for (size_t row = 0; row < ROWS; row++)
	{
		f64 *values = made->values + row * (width + 1);

		TRY(one_pass_add(cx, &states[row % 2], &options,
						 &(Tensor){DT_f64, {1, {(i32) width}}, width, values, NULL},
						 kind == MODEL_RIDGE ? values + width : NULL));
	}
	return one_pass_combine(cx, states[0], states[1]) && one_pass_fit(cx, states[0], stored);
}

static bool
summarize(Context *cx, const RowsInMemory *made, EncoderSummary *summary)
{
	static const char *const words[ROWS] = {"b", "a", "\xc3\xa9", "b", "", "a longer word"};
	ColumnSummary *columns = summary->columns;

	TRY(encoder_set_width(cx, summary, &columns[0], made->rows.width));
	for (size_t row = 0; row < ROWS; row++, summary->rows++)
	{
		for (size_t i = 0; i < made->rows.width; i++)
			TRY(encoder_add_number(cx, &columns[0], i, made->values[row * made->rows.width + i]));
		TRY(tally_add(cx, NULL, &columns[1].categories, (Text){words[row], strlen(words[row])}, 1));
	}
	return true;
}

static bool
fit_sample_encoder(Context *cx, const RowsInMemory *made, StoredModel *stored)
{
	ColumnSummary columns[] = {{.name = "v", .kind = COLUMN_NUMBERS},
							   {.name = "word", .kind = COLUMN_CATEGORIES, .nulls = 2}};
	EncoderSummary summary = {NULL, true, 4, 0, COUNT_OF(columns), columns};
	const Tally *tally = &columns[1].categories;
	bool worked = summarize(cx, made, &summary) && fit_encoder(cx, &summary, stored);

	for (size_t i = 0; i < tally->slot_count; i++)
		if (tally->slots[i].text != NULL)
			cx->host->release((void *) tally->slots[i].text);
	if (tally->slots != NULL)
		cx->host->release(tally->slots);
	if (columns[0].numbers != NULL)
		cx->host->release(columns[0].numbers);
	return worked;
}

bool
fit_sample_model(Context *cx, ModelKind kind, const Tensor *x, StoredModel *stored)
{
	const Classes classes = {
		CLASSES, (const i32[]){2, 0, 1}, (const i64[]){2, 2, 2}, (const f64[]){1, 1, 2}, "a\0b\0c",
		6};
	RowsInMemory made;

	TRY(make_rows(cx, x, &made));
	if (kind == MODEL_ENCODER)
		return fit_sample_encoder(cx, &made, stored);
	if (kind == MODEL_LOGISTIC)
		return fit_logistic(cx, &made.rows, &classes, &(LogisticOptions){1, 1e-4, 100}, stored);
	if (kind != MODEL_KMEANS)
		return fit_in_one_pass(cx, kind, &made, stored);
	made.rows.width--;
	return fit_kmeans(cx, &made.rows, &(KMeansOptions){2, 2, 10, 0, 0}, stored);
}

const Model *
sample_model(ModelKind kind)
{
	static u64 files[MODEL_KIND_COUNT][256];
	static Model models[MODEL_KIND_COUNT];
	Host host = test_host();
	Context cx;
	StoredModel stored;

	if (models[kind].width > 0)
		return &models[kind];
	context_start(&cx, &host);
	if (!fit_sample_model(&cx, kind, &(Tensor){DT_f64, {1, {2}}, 2, (f64[]){1, 2}, NULL},
						  &stored) ||
		stored.size > sizeof(files[kind]) ||
		!model_open(&cx, memcpy(files[kind], stored.value, stored.size), stored.size,
					STATUS_DAMAGED, &models[kind]))
		abort();
	context_release(&cx, 0);
	return &models[kind];
}

bool
apply_any_model(Context *cx, const Model *model, const Tensor *x, Tensor *result)
{
	static const char *const programs[MODEL_KIND_COUNT] = {
		[MODEL_PCA] = "transform($1, $2)",
		[MODEL_RIDGE] = "$2 * predict($1, $2)",
		[MODEL_LOGISTIC] = "predict_proba($1, $2)",
		[MODEL_KMEANS] = "transform($1, $2) * predict($1, $2)"};
	Operand inputs[2] = {{0}, {.kind = OPERAND_TENSOR}};
	size_t position = 0;

	if (model->kind == MODEL_ENCODER)
		return tensor_from_data(cx, DT_f64, &model->parts[PART_MEAN].shape,
								model->parts[PART_MEAN].data, result);
	operand_set_model(&inputs[0], model);
	inputs[1].tensor = *x;
	return evaluate_text(cx, programs[model->kind], inputs, 2, result) &&
		   (model->kind != MODEL_LOGISTIC ||
			model_classify(cx, model, (Vector){x->dtype, x->data}, 1, &position));
}
