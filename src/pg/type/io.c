/* The type's text and binary forms. */
#include "pg/storage/fetch.h"

#include "core/formats/binary.h"
#include "core/formats/text.h"
#include "core/formats/typmod.h"

#include "lib/stringinfo.h"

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
	bytea *bytes = new_bytea(cx, binary_size(&tensor));

	CHECK(binary_write(cx, &tensor, (u8 *) VARDATA(bytes)));
	prefetch_next_arg(fcinfo, 0);
	return end_call(cx, PointerGetDatum(bytes));
}
