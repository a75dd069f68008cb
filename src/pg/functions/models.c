/*
 * The models that one argument of one call site has had.
 *
 * As in the operand cache, a value is recognised by its TOAST pointer or by its bytes. A join may
 * take turns among thousands of models, so they are hashed. When they reach tensor.operand_cache,
 * all are forgotten.
 */
#include "pg/functions/models.h"

#include "pg/catalog.h"
#include "pg/settings.h"
#include "pg/storage/fetch.h"
#include "pg/storage/operand_cache.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#define BUCKETS 4096
#define MOST_MODELS (4 * BUCKETS)

bool
is_model_type(Oid type)
{
	Oid input = InvalidOid;
	Oid parameter = InvalidOid;

	getTypeInputInfo(type, &input, &parameter);
	return strcmp(function_symbol(input), "tensor_model_in") == 0;
}

ModelSource *
model_source_create(const Node *argument, MemoryContext memory)
{
	ModelSource *source = MemoryContextAllocZero(memory, sizeof(ModelSource));

	source->memory = AllocSetContextCreate(memory, "tensor models", ALLOCSET_DEFAULT_SIZES);
	source->is_literal = argument != NULL && IsA(argument, Const);
	return source;
}

static void
forget_models(ModelSource *source)
{
	source->last = NULL;
	source->buckets = NULL;
	source->count = 0;
	MemoryContextReset(source->memory);
}

static bool
has_room(const ModelSource *source, size_t bytes)
{
	return MemoryContextMemAllocated(source->memory, true) + bytes <=
		   (size_t) operand_cache_limit * 1024;
}

static bool
reserve(CachedOperand *cached, size_t bytes)
{
	return has_room(((OpenModel *) cached)->source, bytes);
}

static inline bool
is_same_key(const OpenModel *open, const struct varlena *given)
{
	return VARSIZE_ANY(open->key) == VARSIZE_ANY(given) &&
		   memcmp(open->key, given, VARSIZE_ANY(given)) == 0;
}

static OpenModel *
read_model(Context *cx, ModelSource *source, const struct varlena *given, uint32 hash)
{
	if (source->count == MOST_MODELS ||
		!has_room(source, toast_raw_datum_size(PointerGetDatum(given))))
		forget_models(source);
	if (source->last != NULL && source->buckets == NULL)
	{
		source->buckets = MemoryContextAllocZero(source->memory, BUCKETS * sizeof(OpenModel *));
		source->buckets[source->last->hash % BUCKETS] = source->last;
	}

	OpenModel *open = MemoryContextAllocZero(source->memory, sizeof(OpenModel));

	open->key = context_allocate_in(cx, source->memory, VARSIZE_ANY(given));
	CHECK(open->key != NULL && context_copy(cx, open->key, given, VARSIZE_ANY(given)));

	struct varlena *value = flat_value(cx, PointerGetDatum(open->key), source->memory);

	CHECK(model_open(cx, value, VARSIZE(value), STATUS_DAMAGED, &open->model));
	open->cached = (CachedOperand){.pool = source->memory, .reserve = reserve};
	open->model.cached = &open->cached;
	open->source = source;
	open->hash = hash;
	source->count++;
	if (source->buckets != NULL)
	{
		open->next = source->buckets[hash % BUCKETS];
		source->buckets[hash % BUCKETS] = open;
	}
	return open;
}

/* The parameters lie towards the end, and some of them are enough to tell two models apart. */
static uint32
hash_key(const struct varlena *given)
{
	const size_t piece = 64;
	const unsigned char *bytes = (const unsigned char *) given;
	size_t size = VARSIZE_ANY(given);

	if (size <= 4 * piece)
		return hash_bytes(bytes, (int) size);
	return hash_combine(hash_bytes(bytes + size - 2 * piece, (int) (2 * piece)),
						hash_bytes(bytes + size / 2, (int) piece));
}

static __attribute__((noinline)) OpenModel *
find_model(Context *cx, ModelSource *source, const struct varlena *given)
{
	uint32 hash = hash_key(given);
	OpenModel *open = source->buckets != NULL ? source->buckets[hash % BUCKETS] : NULL;

	while (open != NULL && !(open->hash == hash && is_same_key(open, given)))
		open = open->next;
	statistics.cache_hits += open != NULL;
	return source->last = open != NULL ? open : read_model(cx, source, given, hash);
}

OpenModel *
model_fetch(Context *cx, ModelSource *source, Datum datum)
{
	struct varlena *given = (struct varlena *) DatumGetPointer(datum);

	if (source->is_literal && source->last != NULL)
		return source->last;
	if (VARATT_IS_EXTERNAL_ONDISK(given))
	{
		if (source->epoch != toast_pointer_epoch())
			forget_models(source);
		source->epoch = toast_pointer_epoch();
	}
	else if (VARATT_IS_EXTERNAL(given))
		context_hold(cx, given = flat_value(cx, datum, CurrentMemoryContext));
	if (source->last == NULL || !is_same_key(source->last, given))
		return find_model(cx, source, given);
	statistics.cache_hits++;
	return source->last;
}

void
open_model_datum(Context *cx, Datum datum, Model *model)
{
	struct varlena *value = flat_value(cx, datum, CurrentMemoryContext);

	if (PointerGetDatum(value) != datum)
		context_hold(cx, value);
	CHECK(model_open(cx, value, VARSIZE(value), STATUS_DAMAGED, model));
}

Datum
model_result(Context *cx, const StoredModel *stored)
{
	SET_VARSIZE(stored->value, stored->size);
	context_keep(cx, stored->value);
	return end_call(cx, PointerGetDatum(stored->value));
}
