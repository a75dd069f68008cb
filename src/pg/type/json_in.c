/* Casts from json and jsonb, which hold plain nested arrays, to tensors. */
#include "pg/call.h"

#include "core/formats/text.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/jsonb.h"

static Datum
tensor_of_json_text(const char *text, size_t length)
{
	BEGIN_CALL(cx);
	Tensor tensor;

	/* A tensor's own text may have braces for brackets, so {} would pass for an empty one. */
	if (memchr(text, '{', length) != NULL)
		ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
						errmsg("cannot cast JSON that holds an object to tensor"),
						errhint("Pick out an array of numbers with the -> operator.")));
	CHECK(text_read(cx, text, length, &tensor));
	return tensor_result(cx, &tensor);
}

ENTRY_POINT(tensor_from_json)
{
	text *json = PG_GETARG_TEXT_PP(0);

	return tensor_of_json_text(VARDATA_ANY(json), VARSIZE_ANY_EXHDR(json));
}

static void
append_scalar(StringInfo text, const JsonbValue *item)
{
	if (item->type == jbvBool || item->type == jbvNull)
	{
		appendStringInfoString(text, item->type == jbvNull ? "null"
									 : item->val.boolean   ? "true"
														   : "false");
		return;
	}

	char *written =
		item->type == jbvString
			? pnstrdup(item->val.string.val, item->val.string.len)
			: DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(item->val.numeric)));

	if (item->type == jbvString)
		escape_json(text, written);
	else
		appendStringInfoString(text, written);
	pfree(written);
}

/* As jsonb_out() would, but that cannot be canceled. It stops at an object, which is refused. */
static void
append_arrays(StringInfo text, Jsonb *jsonb)
{
	JsonbIterator *items = JsonbIteratorInit(&jsonb->root);
	JsonbIteratorToken before = WJB_BEGIN_ARRAY;
	JsonbValue item;

	for (JsonbIteratorToken token; (token = JsonbIteratorNext(&items, &item, false)) != WJB_DONE;
		 before = token)
	{
		CHECK_FOR_INTERRUPTS();
		if (before != WJB_BEGIN_ARRAY && token != WJB_END_ARRAY)
			appendStringInfoString(text, ", ");
		if (token == WJB_BEGIN_OBJECT)
		{
			appendStringInfoChar(text, '{');
			return;
		}
		if (token == WJB_ELEM)
			append_scalar(text, &item);
		else if (!JB_ROOT_IS_SCALAR(jsonb))
			appendStringInfoChar(text, token == WJB_BEGIN_ARRAY ? '[' : ']');
	}
}

ENTRY_POINT(tensor_from_jsonb)
{
	StringInfoData text;

	initStringInfo(&text);
	append_arrays(&text, PG_GETARG_JSONB_P(0));
	return tensor_of_json_text(text.data, (size_t) text.len);
}
