/* The type's text and binary forms, and its modifiers. */
#include "pg/call.h"

#include "core/binary.h"
#include "core/text.h"
#include "core/typmod.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/array.h"

/* Checks the shape and assigns the dtype, in place of `tensor`. */
static bool
apply_typmod(Context *cx, int32 typmod, Tensor *tensor)
{
	Modifier modifier;

	if (typmod < 0)
		return true;
	TRY(typmod_decode(cx, typmod, &modifier));
	TRY(modifier_check_shape(cx, &modifier, &tensor->shape));
	return modifier.dtype == DT_NONE ||
		   tensor_convert(cx, tensor, modifier.dtype, CAST_ASSIGN, tensor);
}

/* The text is read as if there were no modifier, since that is how a literal reaches us. */
ENTRY_POINT(tensor_in)
{
	BEGIN_CALL(cx);
	const char *text = PG_GETARG_CSTRING(0);
	Tensor tensor;

	if (!text_read(cx, text, strlen(text), &tensor) ||
		!apply_typmod(cx, PG_GETARG_INT32(2), &tensor))
		return report_error(cx, fcinfo);
	return tensor_result(cx, &tensor);
}

ENTRY_POINT(tensor_out)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	char *text = NULL;
	size_t length = 0;

	CHECK(text_write(cx, &tensor, TEXT_LITERAL, &text, &length));
	context_keep(cx, text);
	return end_call(cx, CStringGetDatum(text));
}

ENTRY_POINT(tensor_recv)
{
	BEGIN_CALL(cx);
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	Tensor tensor;

	CHECK(binary_read(cx, (const u8 *) message->data + message->cursor,
					  (size_t) (message->len - message->cursor), &tensor));
	message->cursor = message->len;
	CHECK(apply_typmod(cx, PG_GETARG_INT32(2), &tensor));
	return tensor_result(cx, &tensor);
}

ENTRY_POINT(tensor_send)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	size_t size = VARHDRSZ + binary_size(&tensor);
	bytea *bytes = allocate_result(cx, size);

	SET_VARSIZE(bytes, size);
	CHECK(binary_write(cx, &tensor, (u8 *) VARDATA(bytes)));
	return end_call(cx, PointerGetDatum(bytes));
}

ENTRY_POINT(tensor_typmod_in)
{
	BEGIN_CALL(cx);
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	Datum *words = NULL;
	int count = 0;
	int32 typmod = -1;

	/* This refuses NULL items with 22004. A Datum that holds a cstring is that pointer. */
	deconstruct_array(array, CSTRINGOID, -2, false, TYPALIGN_CHAR, &words, NULL, &count);
	CHECK(typmod_parse(cx, (const char *const *) words, count, &typmod));
	PG_RETURN_INT32(typmod);
}

ENTRY_POINT(tensor_typmod_out)
{
	BEGIN_CALL(cx);
	Modifier modifier;

	CHECK(typmod_decode(cx, PG_GETARG_INT32(0), &modifier));
	PG_RETURN_CSTRING(pstrdup(modifier_text(&modifier).text));
}
