/* The type's modifiers, to and from words. */
#include "pg/call.h"

#include "core/formats/typmod.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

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
