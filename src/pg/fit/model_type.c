/* The type tensor_model, and the functions that show what a model holds. */
#include "pg/fit/value_text.h"
#include "pg/functions/models.h"
#include "pg/storage/fetch.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"

ENTRY_POINT(tensor_model_in)
{
	BEGIN_CALL(cx);
	const char *text = PG_GETARG_CSTRING(0);
	StoredModel stored;

	if (!model_read_text(cx, text, strlen(text), &stored))
		return report_error(cx, fcinfo);
	return model_result(cx, &stored);
}

ENTRY_POINT(tensor_model_recv)
{
	BEGIN_CALL(cx);
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	StoredModel stored;

	CHECK(model_read_binary(cx, (const u8 *) message->data + message->cursor,
							(size_t) (message->len - message->cursor), &stored));
	message->cursor = message->len;
	return model_result(cx, &stored);
}

static const struct varlena *
checked_arg(Context *cx, FunctionCallInfo fcinfo)
{
	struct varlena *value = flat_value(cx, PG_GETARG_DATUM(0), CurrentMemoryContext);
	Model model;

	if (PointerGetDatum(value) != PG_GETARG_DATUM(0))
		context_hold(cx, value);
	open_model_datum(cx, PointerGetDatum(value), &model);
	return value;
}

ENTRY_POINT(tensor_model_out)
{
	BEGIN_CALL(cx);
	const struct varlena *value = checked_arg(cx, fcinfo);
	char *text = NULL;

	CHECK(model_write_text(cx, value, VARSIZE(value), &text));
	context_keep(cx, text);
	return end_call(cx, CStringGetDatum(text));
}

ENTRY_POINT(tensor_model_send)
{
	BEGIN_CALL(cx);
	const struct varlena *value = checked_arg(cx, fcinfo);

	return varlena_result(cx, "", 0, (const char *) value + MODEL_FILE_OFFSET,
						  VARSIZE(value) - MODEL_FILE_OFFSET);
}

ENTRY_POINT(tensor_model_parameter)
{
	BEGIN_CALL(cx);
	const char *name = text_to_cstring(PG_GETARG_TEXT_PP(1));
	StringInfoData names;
	Model model;

	open_model_datum(cx, PG_GETARG_DATUM(0), &model);
	for (ModelPart part = 0; part <= LAST_PARAMETER; part++)
		if (model_has_part(&model, part) && strcmp(name, model_part_name(part)) == 0)
			return tensor_result(cx, &model.parts[part]);
	initStringInfo(&names);
	for (ModelPart part = 0; part <= LAST_PARAMETER; part++)
		if (model_has_part(&model, part))
			appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "", model_part_name(part));
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("a model of kind %s has no parameter \"%s\"",
						   model_kind_name(model.kind), excerpt(name, strlen(name)).text),
					errhint("Its parameters are: %s.", names.data)));
}

/* The array's opening bracket must have been written. */
static void
append_item(StringInfo json, const char *item)
{
	CHECK_FOR_INTERRUPTS();
	if (json->data[json->len - 1] != '[')
		appendStringInfoChar(json, ',');
	escape_json(json, item);
}

static void
append_classes(StringInfo json, const Model *model)
{
	const char *label = model->parts[PART_CLASSES].data;

	for (size_t i = 0; i < model->outputs; i++, label = next_text(label))
		append_item(json, server_text(label));
}

/* Moves past the column's categories and positions. */
static void
append_category_names(StringInfo json, const char *name, const ColumnLayout *column,
					  const char **category, const i32 **position)
{
	const char **texts =
		MemoryContextAllocExtended(CurrentMemoryContext, sizeof(char *) * (size_t) column->width,
								   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

	for (i32 i = 0; i < column->category_count; i++, *category = next_text(*category))
		texts[*(*position)++] = *category;
	for (i32 i = 0; i < column->width; i++)
		append_item(json, psprintf("%s=%s", name,
								   i == column->shared_position ? "(infrequent)"
								   : texts[i] == NULL			? "NULL"
																: server_text(texts[i])));
}

static void
append_feature_names(StringInfo json, const Model *model)
{
	const ColumnLayout *column = model->parts[PART_LAYOUT].data;
	const char *stored_name = model->parts[PART_COLUMNS].data;
	const char *category = model->parts[PART_CATEGORIES].data;
	const i32 *position = model->parts[PART_POSITIONS].data;

	for (size_t i = 0; i < model->width; i++, column++, stored_name = next_text(stored_name))
	{
		const char *name = server_text(stored_name);

		if (column->kind == COLUMN_NUMBER)
			append_item(json, name);
		else if (column->kind == COLUMN_CATEGORIES)
			append_category_names(json, name, column, &category, &position);
		else
			for (i32 element = 0; element < column->width; element++)
				append_item(json, psprintf("%s[%d]", name, element));
	}
}

ENTRY_POINT(tensor_model_info)
{
	BEGIN_CALL(cx);
	StringInfoData json;
	Model model;

	open_model_datum(cx, PG_GETARG_DATUM(0), &model);
	CHECK(model_check_values(cx, &model, STATUS_DAMAGED));
	initStringInfo(&json);
	appendStringInfo(&json, "{\"kind\":\"%s\",\"rows\":" INT64_FORMAT, model_kind_name(model.kind),
					 *(const int64 *) model.parts[PART_ROWS].data);
	if (model_has_part(&model, PART_ITERATIONS))
	{
		char digits[32];
		int length = cx->host->print_f64(*(const f64 *) model.parts[PART_OBJECTIVE].data, digits);

		appendStringInfo(&json, ",\"iterations\":" INT64_FORMAT ",\"objective\":%.*s",
						 *(const int64 *) model.parts[PART_ITERATIONS].data, length, digits);
	}
	if (model.kind == MODEL_LOGISTIC || model.kind == MODEL_ENCODER)
	{
		appendStringInfo(&json, ",\"%s\":[",
						 model.kind == MODEL_LOGISTIC ? "classes" : "feature_names");
		(model.kind == MODEL_LOGISTIC ? append_classes : append_feature_names)(&json, &model);
		appendStringInfoChar(&json, ']');
	}
	appendStringInfoChar(&json, '}');
	return end_call(cx, DirectFunctionCall1(jsonb_in, CStringGetDatum(json.data)));
}
