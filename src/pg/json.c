/* Casts with json and jsonb, which hold a tensor as plain nested arrays. */
#include "pg/call.h"

#include "core/text.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

/* Building an array of more would pass the 1 GB that PostgreSQL allows one allocation. */
#define MAX_JSONB_ITEMS ((size_t) 1 << 24)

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

ENTRY_POINT(tensor_from_jsonb)
{
	Jsonb *jsonb = PG_GETARG_JSONB_P(0);
	const char *text = JsonbToCString(NULL, &jsonb->root, (int) VARSIZE(jsonb));

	return tensor_of_json_text(text, strlen(text));
}

ENTRY_POINT(tensor_to_json)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	char *text = NULL;
	size_t length = 0;

	CHECK(text_write(cx, &tensor, TEXT_JSON, &text, &length));
	return end_call(cx, PointerGetDatum(cstring_to_text_with_len(text, (int) length)));
}

/* Reads the item at `*text`, which text_write() wrote, and moves past it. */
static JsonbValue
read_item(char **text)
{
	char *item = *text;
	int length = (int) strcspn(item, ",]");
	char next = item[length];

	*text += length;
	if (item[0] == '"')
		return (JsonbValue){.type = jbvString, .val.string = {.len = length - 2, .val = item + 1}};
	if (item[0] == 't' || item[0] == 'f')
		return (JsonbValue){.type = jbvBool, .val.boolean = item[0] == 't'};
	item[length] = '\0';

	Datum number = DirectFunctionCall3(numeric_in, CStringGetDatum(item),
									   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));

	item[length] = next;
	return (JsonbValue){.type = jbvNumeric, .val.numeric = DatumGetNumeric(number)};
}

/* As jsonb_in() would, but that cannot be canceled. */
static Jsonb *
jsonb_of_arrays(char *text)
{
	JsonbParseState *state = NULL;
	JsonbValue *whole = NULL;

	while (*text != '\0')
	{
		CHECK_FOR_INTERRUPTS();
		if (*text == ',')
			text++;
		else if (*text == '[' || *text == ']')
			whole = pushJsonbValue(&state, *text++ == '[' ? WJB_BEGIN_ARRAY : WJB_END_ARRAY, NULL);
		else
		{
			JsonbValue item = read_item(&text);

			if (state == NULL)
				return JsonbValueToJsonb(&item);
			pushJsonbValue(&state, WJB_ELEM, &item);
		}
	}
	return JsonbValueToJsonb(whole);
}

ENTRY_POINT(tensor_to_jsonb)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	size_t items = 0;
	char *text = NULL;
	size_t length = 0;

	/* Each array inside another is an item too. */
	for (int axis = 1; axis <= tensor.shape.rank; axis++)
		items += shape_span(&tensor.shape, 0, axis);
	CHECK(items <= MAX_JSONB_ITEMS ||
		  FAIL(cx, STATUS_LIMIT, "tensor of shape %s is too large for jsonb",
			   shape_text(&tensor.shape).text));
	CHECK(text_write(cx, &tensor, TEXT_JSON, &text, &length));
	return end_call(cx, JsonbPGetDatum(jsonb_of_arrays(text)));
}
