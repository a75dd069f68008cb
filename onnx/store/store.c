/*
 * Reading the table of models.
 *
 * A query through SPI costs as much as a small model's run. So a role that may read all of the
 * table scans its index directly, and SPI is left to apply row-level security or to refuse.
 */
#include "onnx/store/store.h"

#include "onnx/store/cache.h"

#include "access/genam.h"
#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#define STORE_TABLE "onnx_model_store"

typedef struct Lookup
{
	Datum name;
	bool must_load;
	StoredModel *stored;
} Lookup;

static char *
store_schema(const FmgrInfo *caller)
{
	return get_namespace_name(get_func_namespace(caller->fn_oid));
}

const char *
store_name(const FmgrInfo *caller)
{
	return quote_qualified_identifier(store_schema(caller), STORE_TABLE);
}

void
report_unknown_model(Datum name)
{
	ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("model \"%s\" does not exist", TextDatumGetCString(name)),
					errhint("The view onnx_models lists the models.")));
}

void
report_outdated_extension(void)
{
	ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("extension \"tensor_onnx\" is older than its library"),
					errhint("Run ALTER EXTENSION tensor_onnx UPDATE.")));
}

/* 0 for NULL. */
static Datum
column_value(HeapTuple row, TupleDesc columns, const char *column)
{
	bool is_null = false;
	int number = SPI_fnumber(columns, column);

	if (number == SPI_ERROR_NOATTRIBUTE)
		report_outdated_extension();

	Datum value = SPI_getbinval(row, columns, number, &is_null);

	return is_null ? 0 : value;
}

static void
read_row(const Lookup *lookup, HeapTuple row, TupleDesc columns)
{
	StoredModel *stored = lookup->stored;
	Datum digest = column_value(row, columns, "digest");
	Datum pooling = column_value(row, columns, "pooling");
	Datum file = column_value(row, columns, "model");
	Datum tokenizer = column_value(row, columns, "tokenizer");
	const bytea *digest_bytes = digest != 0 ? DatumGetByteaPP(digest) : NULL;

	if (pooling == 0 || file == 0 || digest == 0 ||
		VARSIZE_ANY_EXHDR(digest_bytes) != sizeof(Digest))
		elog(ERROR, "the definition of %s has been changed", STORE_TABLE);
	memcpy(&stored->digest, VARDATA_ANY(digest_bytes), sizeof(Digest));
	stored->pooling = strcmp(TextDatumGetCString(pooling), "cls") == 0 ? POOLING_CLS : POOLING_MEAN;
	stored->is_batchable = DatumGetBool(column_value(row, columns, "batchable"));
	stored->max_tokens = DatumGetInt32(column_value(row, columns, "max_tokens"));
	if (!lookup->must_load || cache_find(&stored->digest) != NULL)
		return;

	/* For the copies of the files, which are large. */
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "ONNX files", ALLOCSET_SMALL_SIZES);
	MemoryContext before = MemoryContextSwitchTo(scratch);

	cache_load(TextDatumGetCString(lookup->name), &stored->digest, DatumGetByteaPP(file),
			   tokenizer != 0 ? DatumGetByteaPP(tokenizer) : NULL);
	MemoryContextSwitchTo(before);
	MemoryContextDelete(scratch);
}

static bool
find_by_query(const Lookup *lookup, const char *table)
{
	Datum name = lookup->name;

	SPI_connect();
	if (SPI_execute_with_args(
			psprintf("SELECT * FROM %s WHERE name OPERATOR(pg_catalog.=) $1", table), 1,
			(Oid[]){TEXTOID}, &name, NULL, true, 1) != SPI_OK_SELECT)
		elog(ERROR, "could not look up a model");

	bool is_found = SPI_processed > 0;

	if (is_found)
		read_row(lookup, SPI_tuptable->vals[0], SPI_tuptable->tupdesc);
	SPI_finish();
	return is_found;
}

static bool
find_by_index(const Lookup *lookup, Relation table, Oid index)
{
	ScanKeyData key;

	/* This gives the key the collation "C", which the column has too. */
	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_TEXTEQ, lookup->name);

	SysScanDesc scan = systable_beginscan(table, index, true, GetActiveSnapshot(), 1, &key);
	HeapTuple row = systable_getnext(scan);

	if (row != NULL)
		read_row(lookup, row, RelationGetDescr(table));
	systable_endscan(scan);
	return row != NULL;
}

bool
store_find(const FmgrInfo *caller, Datum name, bool must_load, StoredModel *stored)
{
	const Lookup lookup = {name, must_load, stored};
	Relation table =
		table_openrv(makeRangeVar(store_schema(caller), STORE_TABLE, -1), AccessShareLock);
#if PG_VERSION_NUM >= 180000
	Oid index = RelationGetPrimaryKeyIndex(table, false);
#else
	Oid index = RelationGetPrimaryKeyIndex(table);
#endif
	bool may_scan =
		OidIsValid(index) &&
		pg_class_aclcheck(RelationGetRelid(table), GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
		check_enable_rls(RelationGetRelid(table), InvalidOid, true) != RLS_ENABLED;
	bool is_found = may_scan ? find_by_index(&lookup, table, index)
							 : find_by_query(&lookup, store_name(caller));

	table_close(table, NoLock);
	return is_found;
}
