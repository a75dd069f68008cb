/* Finding values in an array of categories, which is usually the same from row to row. */
#include "pg/functions/categories.h"

#include "pg/storage/operand_cache.h"

#include "catalog/pg_collation.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "nodes/nodes.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

/* Searching this many categories in turn is about as quick as hashing one value. */
#define FEW_CATEGORIES 4
/* Putting a category into the index takes about as long as this many comparisons. */
#define INDEXING_COST 4

typedef struct Position
{
	Datum category;
	uint32 hash;
	int position;
	char status;
} Position;

static bool
are_equal(const Categories *categories, Datum a, Datum b)
{
	return DatumGetBool(
		FunctionCall2Coll(&categories->type->eq_opr_finfo, categories->collation, a, b));
}

static uint32
hash_of(const Categories *categories, Datum value)
{
	return DatumGetUInt32(
		FunctionCall1Coll(&categories->type->hash_proc_finfo, categories->collation, value));
}

#define SH_PREFIX positions
#define SH_ELEMENT_TYPE Position
#define SH_KEY_TYPE Datum
#define SH_KEY category
#define SH_HASH_KEY(table, key) hash_of((table)->private_data, key)
#define SH_EQUAL(table, a, b) are_equal((table)->private_data, a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

Categories *
categories_create(Oid array_type, Oid collation, const Node *argument, MemoryContext memory)
{
	Oid type = get_element_type(array_type);
	TypeCacheEntry *entry =
		lookup_type_cache(type, TYPECACHE_EQ_OPR_FINFO | TYPECACHE_HASH_PROC_FINFO);

	if (!OidIsValid(entry->eq_opr_finfo.fn_oid))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("categories cannot be of type %s, which has no equality",
							   format_type_be(type)),
						errhint("Cast the value and the categories to text.")));

	Categories *categories = MemoryContextAlloc(memory, sizeof(Categories));

	/* A fused call has no collation. Its own was deterministic, and those all agree on equality. */
	*categories = (Categories){
		.type = entry,
		.layout = item_layout(type),
		.collation = OidIsValid(collation) ? collation : C_COLLATION_OID,
		.is_literal = argument != NULL && IsA(argument, Const),
		.memory = AllocSetContextCreate(memory, "tensor categories", ALLOCSET_DEFAULT_SIZES)};
	return categories;
}

static bool
is_last_array(const Categories *categories, const struct varlena *given)
{
	return categories->key != NULL && VARSIZE_ANY(categories->key) == VARSIZE_ANY(given) &&
		   memcmp(categories->key, given, VARSIZE_ANY(given)) == 0 &&
		   (!VARATT_IS_EXTERNAL(given) || categories->toast_epoch == toast_pointer_epoch());
}

static bool
read_new_array(Context *cx, Categories *categories, const struct varlena *given)
{
	categories->key = NULL;
	categories->index = NULL;
	categories->comparisons = 0;
	categories->toast_epoch = toast_pointer_epoch();
	MemoryContextReset(categories->memory);

	MemoryContext before = MemoryContextSwitchTo(categories->memory);
	struct varlena *key = memcpy(palloc(VARSIZE_ANY(given)), given, VARSIZE_ANY(given));
	ArrayType *array = DatumGetArrayTypeP(PointerGetDatum(key));
	ArrayItems items = array_items(array, categories->layout);

	MemoryContextSwitchTo(before);
	if (ARR_NDIM(array) > 1)
		return FAIL(cx, STATUS_PARAMETER, "the array of categories must have one dimension, not %d",
					ARR_NDIM(array));
	categories->count = items.count;
	categories->items =
		context_allocate_in(cx, categories->memory, sizeof(NullableDatum) * (size_t) items.count);
	TRY(categories->items != NULL);
	categories->null_position = -1;
	for (int i = 0; array_next_item(&items, &categories->items[i]); i++)
	{
		TRY(context_continue_at(cx, (size_t) i));
		if (categories->items[i].isnull && categories->null_position < 0)
			categories->null_position = i;
	}
	categories->key = key;
	return true;
}

bool
categories_read(Context *cx, Categories *categories, Datum array)
{
	struct varlena *given = (struct varlena *) DatumGetPointer(array);

	if (categories->is_literal && categories->key != NULL)
		return true;
	/* A pointer to a value in memory says nothing about what is there. */
	if (VARATT_IS_EXTERNAL(given) && !VARATT_IS_EXTERNAL_ONDISK(given))
		context_hold(cx, given = pg_detoast_datum(given));
	return is_last_array(categories, given) || read_new_array(cx, categories, given);
}

static __attribute__((noinline)) void
build_index(Categories *categories)
{
	positions_hash *index =
		positions_create(categories->memory, (uint32) categories->count, categories);

	for (int i = 0; i < categories->count; i++)
	{
		bool is_repeated = false;

		CHECK_FOR_INTERRUPTS();
		if (categories->items[i].isnull)
			continue;

		Position *entry = positions_insert(index, categories->items[i].value, &is_repeated);

		if (!is_repeated)
			entry->position = i;
	}
	categories->index = index;
}

int
categories_find(Categories *categories, NullableDatum given)
{
	Datum value = given.value;

	if (given.isnull)
		return categories->null_position;
	if (categories->index == NULL && categories->count > FEW_CATEGORIES &&
		categories->comparisons > (int64) INDEXING_COST * categories->count &&
		OidIsValid(categories->type->hash_proc_finfo.fn_oid))
		build_index(categories);
	if (categories->index != NULL)
	{
		const Position *entry = positions_lookup(categories->index, value);

		return entry != NULL ? entry->position : -1;
	}
	for (int i = 0; i < categories->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		categories->comparisons++;
		if (!categories->items[i].isnull &&
			are_equal(categories, value, categories->items[i].value))
			return i;
	}
	return -1;
}
