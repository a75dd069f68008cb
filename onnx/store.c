/* Reading the table of models. SPI applies its privileges and row-level security. */
#include "onnx/store.h"

#include "onnx/cache.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

typedef enum Column
{
	COLUMN_DIGEST = 1,
	COLUMN_IS_CLS,
	COLUMN_BATCHABLE,
	COLUMN_MODEL,
	COLUMN_TOKENIZER
} Column;

const char *
store_name(const FmgrInfo *caller)
{
	return quote_qualified_identifier(get_namespace_name(get_func_namespace(caller->fn_oid)),
									  "onnx_model_store");
}

void
report_unknown_model(Datum name)
{
	ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("model \"%s\" does not exist", TextDatumGetCString(name)),
					errhint("The view onnx_models lists the models.")));
}

/* The plan is kept for the connection, unless the extension moves to another schema. */
static SPIPlanPtr
lookup_plan(const char *table)
{
	static SPIPlanPtr plan;
	static char planned_table[4 * NAMEDATALEN];

	if (plan != NULL && strcmp(table, planned_table) == 0)
		return plan;
	if (plan != NULL)
		SPI_freeplan(plan);
	plan = NULL;

	SPIPlanPtr prepared = SPI_prepare_cursor(
		psprintf("SELECT digest, pooling OPERATOR(pg_catalog.=) 'cls', batchable, model, tokenizer "
				 "FROM %s WHERE name OPERATOR(pg_catalog.=) $1",
				 table),
		1, (Oid[]){TEXTOID}, CURSOR_OPT_GENERIC_PLAN);

	if (prepared == NULL || SPI_keepplan(prepared) != 0)
		elog(ERROR, "could not plan the lookup of a model");
	strlcpy(planned_table, table, sizeof(planned_table));
	plan = prepared;
	return plan;
}

/* 0 for NULL, which only the tokenizer can be. */
static Datum
column_value(Column column)
{
	bool is_null = false;
	Datum value = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, column, &is_null);

	return is_null ? 0 : value;
}

static const bytea *
column_bytes(Column column)
{
	Datum value = column_value(column);

	return value != 0 ? DatumGetByteaPP(value) : NULL;
}

static void
read_row(Datum name, bool must_load, StoredModel *stored)
{
	const bytea *digest = column_bytes(COLUMN_DIGEST);

	if (digest == NULL || VARSIZE_ANY_EXHDR(digest) != sizeof(Digest))
		elog(ERROR, "model \"%s\" has no digest", TextDatumGetCString(name));
	memcpy(&stored->digest, VARDATA_ANY(digest), sizeof(Digest));
	stored->pooling = DatumGetBool(column_value(COLUMN_IS_CLS)) ? POOLING_CLS : POOLING_MEAN;
	stored->is_batchable = DatumGetBool(column_value(COLUMN_BATCHABLE));
	if (must_load && cache_find(&stored->digest) == NULL)
		cache_load(TextDatumGetCString(name), &stored->digest, column_bytes(COLUMN_MODEL),
				   column_bytes(COLUMN_TOKENIZER));
}

bool
store_find(const FmgrInfo *caller, Datum name, bool must_load, StoredModel *stored)
{
	SPI_connect();
	if (SPI_execute_plan(lookup_plan(store_name(caller)), &name, NULL, true, 1) != SPI_OK_SELECT)
		elog(ERROR, "could not look up a model");

	bool is_found = SPI_processed > 0;

	if (is_found)
		read_row(name, must_load, stored);
	SPI_finish();
	return is_found;
}
