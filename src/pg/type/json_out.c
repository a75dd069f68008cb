/* Casts from tensors to json and jsonb, as plain nested arrays. */
#include "pg/storage/fetch.h"

#include "core/formats/text.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

/* PostgreSQL's own functions could not read an array of more back from text. */
#define MAX_JSONB_ITEMS ((size_t) 1 << 24)

ENTRY_POINT(tensor_to_json)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	char *text = NULL;
	size_t length = 0;

	CHECK(text_write(cx, &tensor, TEXT_JSON, &text, &length));
	return varlena_result(cx, "", 0, text, length);
}

static void
fail_too_large(const Shape *shape)
{
	ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("tensor of shape %s is too large for jsonb", shape_text(shape).text)));
}

/* Makes room for `bytes` at a multiple of four, and gives their offset. */
static int
reserve_aligned(StringInfo out, int bytes)
{
	int start = (int) INTALIGN(out->len);

	enlargeStringInfo(out, start - out->len + bytes);
	memset(out->data + out->len, 0, (size_t) (start - out->len));
	out->len = start + bytes;
	return start;
}

/* Appends the item at `*text`, which text_write() wrote, moves past it, and gives its type. */
static JEntry
write_item(StringInfo out, char **text)
{
	char *item = *text;
	int length = (int) strcspn(item, ",]");
	char next = item[length];

	*text += length;
	if (item[0] == 't' || item[0] == 'f')
		return item[0] == 't' ? JENTRY_ISBOOL_TRUE : JENTRY_ISBOOL_FALSE;
	if (item[0] == '"')
	{
		appendBinaryStringInfo(out, item + 1, length - 2);
		return JENTRY_ISSTRING;
	}
	item[length] = '\0';

	Pointer number = DatumGetPointer(DirectFunctionCall3(
		numeric_in, CStringGetDatum(item), ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));

	item[length] = next;
	reserve_aligned(out, 0);
	appendBinaryStringInfo(out, number, (int) VARSIZE(number));
	pfree(number);
	return JENTRY_ISNUMERIC;
}

/*
 * Appends a JsonbContainer, as utils/jsonb.h lays it out. JsonbValueToJsonb() cannot be canceled,
 * and needs several times the memory. A lone item goes in an array of one that is marked as such.
 */
/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_RANK */
static JEntry
write_container(StringInfo out, char **text, const Shape *shape, int axis)
{
	int count = shape->rank > 0 ? shape->lengths[axis] : 1;
	int header = reserve_aligned(out, (int) sizeof(JEntry) * (1 + count));
	int first = out->len;

	*(uint32 *) (out->data + header) = count | JB_FARRAY | (shape->rank > 0 ? 0 : JB_FSCALAR);
	for (int i = 0; i < count; i++)
	{
		int start = out->len;

		CHECK_FOR_INTERRUPTS();
		/* Past the opening bracket or a comma. */
		*text += shape->rank > 0;

		JEntry entry = axis + 1 < shape->rank ? write_container(out, text, shape, axis + 1)
											  : write_item(out, text);

		if (out->len > JENTRY_OFFLENMASK)
			fail_too_large(shape);
		entry |= i % JB_OFFSET_STRIDE == 0 ? (out->len - first) | JENTRY_HAS_OFF
										   : (JEntry) (out->len - start);
		((JEntry *) (out->data + header))[1 + i] = entry;
	}
	*text += count == 0 ? strlen("[]") : shape->rank > 0;
	return JENTRY_ISCONTAINER;
}
/* NOLINTEND(misc-no-recursion) */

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
	if (items > MAX_JSONB_ITEMS)
		fail_too_large(&tensor.shape);
	CHECK(text_write(cx, &tensor, TEXT_JSON, &text, &length));

	StringInfoData out;

	initStringInfo(&out);
	reserve_aligned(&out, VARHDRSZ);
	write_container(&out, &text, &tensor.shape, 0);
	ASSERT(*text == '\0');
	SET_VARSIZE(out.data, out.len);
	return end_call(cx, PointerGetDatum(out.data));
}
