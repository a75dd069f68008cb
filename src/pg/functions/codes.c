/* Reading labels and tokens as the codes that the encoders take. */
#include "pg/functions/codes.h"

#include "pg/storage/fetch.h"

#include "core/ops/features/murmur.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"

Codes
codes_of_label(Categories *categories, NullableDatum label)
{
	int position = categories_find(categories, label);
	u32 *code = palloc(sizeof(u32));

	*code = (u32) position;
	return (Codes){code, position >= 0};
}

/* Sets the code of one item of an array, or returns false if it has none. */
typedef bool (*CodeFunction)(Context *cx, void *argument, NullableDatum item, u32 *code);

static Codes
codes_of_array(Context *cx, NullableDatum given, ItemLayout layout, CodeFunction code_of,
			   void *argument)
{
	if (given.isnull)
		return (Codes){NULL, 0};

	/*
	 * PostgreSQL's own copy of an array cannot be interrupted. A variable's is read where it lies.
	 */
	void *array = VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(given.value))
					  ? (void *) DatumGetAnyArrayP(given.value)
					  : flat_value(cx, given.value, CurrentMemoryContext);
	ArrayItems items = array_items(array, layout);
	u32 *values = allocate_result(cx, sizeof(u32) * (size_t) Max(items.count, 1));
	size_t count = 0;

	for (NullableDatum item; array_next_item(&items, &item);)
	{
		CHECK(context_continue(cx));
		count += code_of(cx, argument, item, &values[count]);
	}
	if (PointerGetDatum(array) != given.value && !VARATT_IS_EXPANDED_HEADER(array))
		pfree(array);
	return (Codes){values, count};
}

static bool
position_of_label(Context *cx, void *categories, NullableDatum label, u32 *code)
{
	int position = categories_find(categories, label);

	*code = (u32) position;
	return position >= 0;
}

Codes
codes_of_labels(Context *cx, Categories *categories, NullableDatum labels)
{
	return codes_of_array(cx, labels, categories->layout, position_of_label, categories);
}

/* Converting text cannot be interrupted, so a long token is converted a piece at a time. */
static void
hash_as_utf8(Context *cx, const char *bytes, int length, u32 *hash)
{
	const int most = 1 << 16;
	Murmur murmur = {0};

	for (int done = 0, count = 0; done < length; done += count)
	{
		count =
			length - done <= most ? length - done : pg_mbcliplen(bytes + done, length - done, most);

		char *piece = pg_server_to_any(bytes + done, count, PG_UTF8);

		CHECK(context_continue(cx));
		CHECK(
			murmur_add(cx, &murmur, piece, piece == bytes + done ? (size_t) count : strlen(piece)));
		if (piece != bytes + done)
			pfree(piece);
	}
	*hash = murmur_finish(&murmur);
}

/* SQL_ASCII says nothing about the other bytes, so they are hashed as they are. */
static bool
hash_of_token(Context *cx, void *unused, NullableDatum token, u32 *hash)
{
	if (token.isnull)
		return false;

	const text *word = (const text *) DatumGetPointer(token.value);
	Murmur murmur = {0};

	if (GetDatabaseEncoding() != PG_UTF8 && GetDatabaseEncoding() != PG_SQL_ASCII)
	{
		hash_as_utf8(cx, VARDATA_ANY(word), (int) VARSIZE_ANY_EXHDR(word), hash);
		return true;
	}
	CHECK(murmur_add(cx, &murmur, VARDATA_ANY(word), VARSIZE_ANY_EXHDR(word)));
	*hash = murmur_finish(&murmur);
	return true;
}

Codes
codes_of_tokens(Context *cx, NullableDatum tokens)
{
	return codes_of_array(cx, tokens, (ItemLayout){-1, false, TYPALIGN_INT}, hash_of_token, NULL);
}
