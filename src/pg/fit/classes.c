/* The distinct labels of one group of fit_logistic, their order and their weights. */
#include "pg/fit/classes.h"

#include "pg/arguments.h"
#include "pg/fit/value_text.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/typcache.h"

/* Up to so many, comparing the bytes of each is quicker than a search by the type's order. */
#define FEW_CLASSES 16

typedef struct LabelType
{
	int16 length;
	bool is_by_value;
	Oid collation;
	FmgrInfo compare;
	TextWriter writer;
} LabelType;

static LabelType *
label_type_of(FunctionCallInfo fcinfo, int n)
{
	FitSite *site = fit_site(fcinfo);
	MemoryContext memory = fcinfo->flinfo->fn_mcxt;

	if (site->label_type != NULL)
		return site->label_type;

	Oid oid = argument_type(fcinfo, n);
	const TypeCacheEntry *entry = lookup_type_cache(oid, TYPECACHE_CMP_PROC);
	LabelType *type = MemoryContextAlloc(memory, sizeof(LabelType));

	if (!OidIsValid(entry->cmp_proc))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_FUNCTION),
				 errmsg("a label cannot be of type %s, which has no order", format_type_be(oid)),
				 errhint("Cast it to text.")));
	type->length = entry->typlen;
	type->is_by_value = entry->typbyval;
	type->collation = OidIsValid(PG_GET_COLLATION()) ? PG_GET_COLLATION() : entry->typcollation;
	fmgr_info_cxt(entry->cmp_proc, &type->compare, memory);
	text_writer_start(&type->writer, oid, memory);
	return site->label_type = type;
}

/* No branch depends on which class a number is in, which no processor could predict. */
static inline int
find_by_bytes(const ClassTable *table, Datum label)
{
	int found = -1;

	for (int i = 0; i < table->count && table->type->is_by_value; i++)
		found += (table->classes[i].label == label) * (i + 1);
	for (int i = 0; i < table->count && !table->type->is_by_value && found < 0; i++)
		if (datumIsEqual(table->classes[i].label, label, false, table->type->length))
			found = i;
	return found;
}

static void
insert_class(ClassTable *table, int position, Datum label, MemoryContext memory)
{
	int count = table->count;

	if (count == MAX_CLASSES)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("fit_logistic takes at most %d classes", MAX_CLASSES),
						errhint("To predict a quantity, use fit_ridge().")));
	if (count == 0)
		table->classes = MemoryContextAlloc(memory, sizeof(SeenClass));
	else if ((count & (count - 1)) == 0)
		table->classes = repalloc(table->classes, 2 * sizeof(SeenClass) * (size_t) count);

	MemoryContext before = MemoryContextSwitchTo(memory);

	label = datumCopy(label, table->type->is_by_value, table->type->length);
	MemoryContextSwitchTo(before);
	memmove(table->classes + position + 1, table->classes + position,
			sizeof(SeenClass) * (size_t) (count - position));
	table->classes[position] = (SeenClass){label, table->count++, 0};
}

static int
find_or_insert(ClassTable *table, Datum label, MemoryContext memory)
{
	int low = 0;

	for (int high = table->count; low < high;)
	{
		int middle = (low + high) / 2;
		int order = DatumGetInt32(FunctionCall2Coll(&table->type->compare, table->type->collation,
													table->classes[middle].label, label));

		if (order == 0)
			return middle;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	insert_class(table, low, label, memory);
	return low;
}

i32
count_class(FunctionCallInfo fcinfo, int n, ClassTable *table, MemoryContext memory)
{
	Datum label = PG_GETARG_DATUM(n);

	if (unlikely(table->type == NULL))
		table->type = label_type_of(fcinfo, n);
	if (table->type->length == -1)
		label = PointerGetDatum(PG_DETOAST_DATUM_PACKED(label));

	int position = table->count <= FEW_CLASSES ? find_by_bytes(table, label) : -1;

	if (position < 0)
		position = find_or_insert(table, label, memory);
	table->classes[position].rows++;
	return table->classes[position].number;
}

/* As in scikit-learn, a weight for no class is an error only if some class has none. */
static void
read_class_weights(const ClassTable *table, JsonbContainer *given, const char *label, f64 *weights)
{
	const char *unweighted = NULL;
	uint32 used = 0;

	for (int i = 0; i < table->count; i++, label = next_text(label))
	{
		const char *key = server_text(label);
		JsonbValue value;

		if (getKeyJsonValueFromContainer(given, key, (int) strlen(key), &value) == NULL)
			unweighted = key;
		else
		{
			weights[table->classes[i].number] = json_number(&value);
			used++;
		}
	}
	if (unweighted != NULL && used < JsonContainerSize(given))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"class_weight\" has a key that is no class, and none for "
							   "class \"%s\"",
							   excerpt(unweighted, strlen(unweighted)).text)));
}

Classes
describe_classes(const ClassTable *table, const FitOptions *options)
{
	size_t count = (size_t) table->count;
	i32 *ranks = palloc(sizeof(i32) * count);
	i64 *rows = palloc(sizeof(i64) * count);
	f64 *weights = palloc(sizeof(f64) * count);
	StringInfoData texts;
	f64 total = 0;

	initStringInfo(&texts);
	for (int i = 0; i < table->count; i++)
	{
		const SeenClass *own = &table->classes[i];
		Text label = value_text(&table->type->writer, own->label);

		CHECK_FOR_INTERRUPTS();
		appendBinaryStringInfo(&texts, label.start, (int) label.length);
		appendStringInfoChar(&texts, '\0');
		ranks[own->number] = i;
		rows[own->number] = own->rows;
		total += (f64) own->rows;
	}
	if (count < 2)
		ereport(ERROR,
				(errcode(ERRCODE_DATA_EXCEPTION), errmsg("fit_logistic needs at least two classes"),
				 errdetail("Every row has the label \"%s\".",
						   excerpt(texts.data, strlen(texts.data)).text)));
	for (size_t i = 0; i < count; i++)
		weights[i] = options->is_balanced ? total / ((f64) count * (f64) rows[i]) : 1;
	if (options->class_weight != NULL)
		read_class_weights(table, options->class_weight, texts.data, weights);
	return (Classes){count, ranks, rows, weights, texts.data, (size_t) texts.len};
}
