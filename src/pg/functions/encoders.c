/* encode_one_hot(), encode_multi_hot() and encode_hashed(), which turn categories into vectors. */
#include "pg/functions/categories.h"
#include "pg/functions/features.h"

#include "core/base/murmur.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"

static bool
new_zeros(Context *cx, i32 length, Tensor *result)
{
	return tensor_filled(cx, DT_f32, &(Shape){1, {length}}, &(Element){.as_f32 = 0}, result);
}

/* The first argument, in which a NULL array has no items. */
static ArrayItems
items_argument(Context *cx, FunctionCallInfo fcinfo, ItemLayout layout)
{
	if (PG_ARGISNULL(0))
		return (ArrayItems){.count = 0};

	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);

	if (PointerGetDatum(array) != PG_GETARG_DATUM(0))
		context_hold(cx, array);
	return array_items(array, layout);
}

/* Reads the second argument into the call site's categories, and gives a zero for each. */
static bool
start_encoding(Context *cx, FunctionCallInfo fcinfo, Categories **categories, Tensor *result)
{
	*categories = fcinfo->flinfo->fn_extra;
	TRY(*categories != NULL || categories_create(cx, fcinfo, 1, categories));
	fcinfo->flinfo->fn_extra = *categories;
	return categories_read(cx, *categories, PG_GETARG_DATUM(1)) &&
		   new_zeros(cx, (*categories)->count, result);
}

static void
mark_category(Categories *categories, NullableDatum value, const Tensor *result)
{
	int position = value.isnull ? -1 : categories_find(categories, value.value);

	if (position >= 0)
		((f32 *) result->data)[position] = 1;
}

static bool
encode_one_hot(Context *cx, FunctionCallInfo fcinfo, Tensor *result)
{
	Categories *categories = NULL;

	TRY(start_encoding(cx, fcinfo, &categories, result));
	mark_category(categories, fcinfo->args[0], result);
	return true;
}

static bool
encode_multi_hot(Context *cx, FunctionCallInfo fcinfo, Tensor *result)
{
	Categories *categories = NULL;

	TRY(start_encoding(cx, fcinfo, &categories, result));

	ArrayItems items = items_argument(cx, fcinfo, categories->layout);

	for (NullableDatum item; array_next_item(&items, &item);)
	{
		TRY(context_continue(cx));
		mark_category(categories, item, result);
	}
	return true;
}

/* A built-in equality of single values cannot fail. That of arrays, rows or ranges calls others. */
static bool
has_plain_equality(List *arguments)
{
	Oid type = getBaseType(get_element_type(exprType(lsecond(arguments))));

	return type_is_enum(type) || (type < FirstNormalObjectId && get_typtype(type) == TYPTYPE_BASE &&
								  !type_is_array(type));
}

/* SQL_ASCII says nothing about the other bytes, so they are hashed as they are. */
static bool
needs_no_conversion(List *unused)
{
	return GetDatabaseEncoding() == PG_UTF8 || GetDatabaseEncoding() == PG_SQL_ASCII;
}

static bool
is_ascii(const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		TRY(!IS_HIGHBIT_SET(bytes[i]));
	return true;
}

static bool
hash_as_utf8(Context *cx, const text *token, u32 *hash)
{
	const char *bytes = VARDATA_ANY(token);
	size_t length = VARSIZE_ANY_EXHDR(token);

	if (needs_no_conversion(NIL) || is_ascii(bytes, length))
		return murmur_hash(cx, bytes, length, hash);

	char *converted = pg_server_to_any(bytes, (int) length, PG_UTF8);
	bool is_done = murmur_hash(cx, converted, strlen(converted), hash);

	pfree(converted);
	return is_done;
}

/* The hash is read as a signed integer. Its magnitude picks the element, and its sign is added. */
static bool
encode_hashed(Context *cx, FunctionCallInfo fcinfo, Tensor *result)
{
	i32 width = PG_GETARG_INT32(1);

	if (width < 1)
		return FAIL(cx, STATUS_PARAMETER, "the width of encode_hashed() must be positive, not %d",
					width);
	TRY(new_zeros(cx, width, result));

	ArrayItems tokens = items_argument(cx, fcinfo, (ItemLayout){-1, false, TYPALIGN_INT});

	for (NullableDatum token; array_next_item(&tokens, &token);)
	{
		u32 hash = 0;

		TRY(context_continue(cx));
		if (token.isnull)
			continue;
		TRY(hash_as_utf8(cx, (const text *) DatumGetPointer(token.value), &hash));

		bool is_negative = hash > INT32_MAX;

		((f32 *) result->data)[(is_negative ? 0 - hash : hash) % (u32) width] +=
			is_negative ? -1 : 1;
	}
	return true;
}

/* The second argument decides the result's length, so only a NULL there gives NULL. */
#define ENCODER(name, is_safe)                                                       \
	static bool compute_##name(Context *cx, FunctionCallInfo fcinfo, Tensor *result) \
	{                                                                                \
		fcinfo->isnull = PG_ARGISNULL(1);                                            \
		return fcinfo->isnull || encode_##name(cx, fcinfo, result);                  \
	}                                                                                \
	const FeatureFunction feature_##name = {compute_##name, is_safe};                \
	ENTRY_POINT(tensor_encode_##name)                                                \
	{                                                                                \
		return call_feature_function(fcinfo, &feature_##name);                       \
	}

ENCODER(one_hot, has_plain_equality)
ENCODER(multi_hot, has_plain_equality)
ENCODER(hashed, needs_no_conversion)
