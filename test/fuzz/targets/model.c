/* Fuzzes a model, as binary or as text, and all that the core can then do with one. */
#include "fuzz/fuzz.h"
#include "support/models.h"

/* Reads what the server layer reads of an encoder, for the sanitizer to see. */
static void
walk_encoder(const Model *model)
{
	const ColumnLayout *column = model->parts[PART_LAYOUT].data;
	const char *name = model->parts[PART_COLUMNS].data;
	const char *category = model->parts[PART_CATEGORIES].data;
	const i32 *position = model->parts[PART_POSITIONS].data;
	size_t outputs = 0;

	for (size_t i = 0; i < model->width; i++, column++, name = next_text(name))
	{
		for (i32 j = 0; j < column->category_count; j++, category = next_text(category))
			INSIST((u32) *position++ < (u32) column->width);
		INSIST(column->null_position < column->width);
		outputs += (size_t) column->width;
	}
	INSIST(outputs == model->outputs);
	INSIST(name == tensor_at(&model->parts[PART_COLUMNS], model->parts[PART_COLUMNS].count));
	INSIST(category ==
		   tensor_at(&model->parts[PART_CATEGORIES], model->parts[PART_CATEGORIES].count));
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	StoredModel given;
	StoredModel twin;
	Model model;
	char *text = NULL;
	Tensor x;
	Tensor result;

	TRY(model_read_binary(cx, data, size, &given) ||
		model_read_text(cx, (const char *) data, size, &given));
	MUST(model_write_text(cx, given.value, given.size, &text));
	MUST(model_read_text(cx, text, strlen(text), &twin));
	INSIST(twin.size == given.size && memcmp(twin.value, given.value, given.size) == 0);
	MUST(model_open(cx, given.value, given.size, STATUS_DAMAGED, &model));
	MUST(model_write(cx, &model, &twin));
	MUST(model_open(cx, twin.value, twin.size, STATUS_DAMAGED, &model));
	if (model.kind == MODEL_ENCODER)
		walk_encoder(&model);
	MUST(tensor_filled(cx, DT_f32, &(Shape){1, {(i32) model.width}}, &(Element){.as_f32 = 0.5F},
					   &x));
	if (!apply_any_model(cx, &model, &x, &result))
		INSIST(is_starved(cx) || cx->error.status == STATUS_RANGE);
	return !is_starved(cx);
}

bool
fuzz_seeds(Context *cx)
{
	for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
	{
		StoredModel stored;
		char *text = NULL;

		TRY(model_write(cx, sample_model(kind), &stored) &&
			model_write_text(cx, stored.value, stored.size, &text));
		add_seed((u8 *) stored.value + MODEL_FILE_OFFSET, stored.size - MODEL_FILE_OFFSET);
		add_seed(text, strlen(text));
	}
	return true;
}
