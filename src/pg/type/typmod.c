/* The type's modifiers, to and from words, and when one needs no checking. */
#include "pg/call.h"

#include "core/formats/typmod.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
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

/*
 * Drops a call of tensor_coerce() that can neither refuse nor change its argument. ALTER TABLE then
 * sees that the stored values stay as they are, and does not rewrite the table.
 */
ENTRY_POINT(tensor_coerce_support)
{
	BEGIN_CALL(cx);
	Node *request = (Node *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);

	List *arguments = ((SupportRequestSimplify *) request)->fcall->args;
	Node *source = linitial(arguments);
	const Const *target = lsecond(arguments);
	const Const *is_explicit = lthird(arguments);
	Modifier from;
	Modifier to;

	/* A cast passes two constants, but a direct call may pass anything. */
	if (!IsA(target, Const) || target->constisnull || !IsA(is_explicit, Const) ||
		is_explicit->constisnull)
		PG_RETURN_POINTER(NULL);

	int32 typmod = DatumGetInt32(target->constvalue);

	if (!typmod_decode(cx, exprTypmod(source), &from) || !typmod_decode(cx, typmod, &to) ||
		!modifier_implies(&from, &to))
		PG_RETURN_POINTER(NULL);
	PG_RETURN_POINTER(relabel_to_typmod(source, typmod));
}
