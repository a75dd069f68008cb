/*
 * Reading the table of models.
 *
 * A query through SPI costs as much as a small model's run. So this scans the table's index, and
 * checks the privileges itself.
 */
#include "onnx/store/store.h"

#include "onnx/store/cache.h"
#include "onnx/store/citus.h"

#include "access/genam.h"
#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#define STORE_TABLE "onnx_model_store"

typedef struct Lookup
{
	const FmgrInfo *caller;
	Datum name;
	bool must_load;
	bool may_run_all;
	StoredModel stored;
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

Oid
store_oid(const FmgrInfo *caller)
{
	return RangeVarGetRelid(makeRangeVar(store_schema(caller), STORE_TABLE, -1), AccessShareLock,
							false);
}

void
report_unknown_model(Datum name)
{
	ereport(ERROR,
			(errcode(ERRCODE_UNDEFINED_OBJECT),
			 errmsg("model \"%s\" does not exist", TextDatumGetCString(name)),
			 errhint("The view onnx_models lists the models.%s",
					 citus_is_installed() ? " One that is older than the Citus cluster reaches "
											"the workers with "
											"create_reference_table('" STORE_TABLE "')."
										  : "")));
}

void
report_outdated_extension(void)
{
	ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("extension \"tensor_onnx\" is older than its library"),
					errhint("Run ALTER EXTENSION tensor_onnx UPDATE.")));
}

/* A role that may not read the table does not learn which models exist. */
static __attribute__((noreturn)) void
report_refused(const Lookup *lookup)
{
	if (lookup->may_run_all)
		report_unknown_model(lookup->name);
	ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("permission denied for model \"%s\"", TextDatumGetCString(lookup->name)),
					errhint("Running a model takes onnx_grant(), or SELECT on " STORE_TABLE ".")));
}

Digest
digest_of_datum(Datum digest)
{
	const bytea *bytes = digest != 0 ? DatumGetByteaPP(digest) : NULL;
	Digest result;

	if (bytes == NULL || VARSIZE_ANY_EXHDR(bytes) != sizeof(Digest))
		elog(ERROR, "the definition of %s has been changed", STORE_TABLE);
	memcpy(&result, VARDATA_ANY(bytes), sizeof(Digest));
	return result;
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

static Datum
required_value(HeapTuple row, TupleDesc columns, const char *column)
{
	Datum value = column_value(row, columns, column);

	if (value == 0)
		elog(ERROR, "the definition of %s has been changed", STORE_TABLE);
	return value;
}

static bool
includes_user(Datum grantees)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(grantees), 0, NULL);
	Datum grantee = 0;
	bool is_null = false;

	while (array_iterate(iterator, &grantee, &is_null))
	{
		const char *name = is_null ? "" : TextDatumGetCString(grantee);
		Oid role = get_role_oid(name, true);

		if (strcmp(name, "public") == 0 ||
			(OidIsValid(role) && has_privs_of_role(GetUserId(), role)))
			return true;
	}
	return false;
}

/* `row` is NULL if there is none. */
static void
read_row(Lookup *lookup, HeapTuple row, TupleDesc columns)
{
	StoredModel *stored = &lookup->stored;
	const Host *host = host_of_call(lookup->caller);

	if (row == NULL ||
		!(lookup->may_run_all || includes_user(required_value(row, columns, "grantees"))))
		report_refused(lookup);

	const char *pooling = TextDatumGetCString(required_value(row, columns, "pooling"));

	stored->digest = digest_of_datum(column_value(row, columns, "digest"));
	stored->pooling = strcmp(pooling, "cls") == 0 ? POOLING_CLS : POOLING_MEAN;
	stored->is_batchable = DatumGetBool(column_value(row, columns, "batchable"));
	stored->max_tokens = DatumGetInt32(column_value(row, columns, "max_tokens"));
	if (lookup->must_load && cache_find(host, &stored->digest) == NULL)
		cache_load(host, &(ModelSource){TextDatumGetCString(lookup->name),
										required_value(row, columns, "model"),
										column_value(row, columns, "tokenizer"), &stored->digest});
}

static void
find_by_index(Lookup *lookup, Oid relation)
{
	Relation table = table_open(relation, AccessShareLock);
#if PG_VERSION_NUM >= 180000
	Oid index = RelationGetPrimaryKeyIndex(table, false);
#else
	Oid index = RelationGetPrimaryKeyIndex(table);
#endif
	ScanKeyData key;

	/* This gives the key the collation "C", which the column has too. */
	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_TEXTEQ, lookup->name);

	SysScanDesc scan =
		systable_beginscan(table, index, OidIsValid(index), GetActiveSnapshot(), 1, &key);

	read_row(lookup, systable_getnext(scan), RelationGetDescr(table));
	systable_endscan(scan);
	table_close(table, NoLock);
}

/* For a Citus coordinator that holds no shards. An error restores the user. */
static void
find_by_query(Lookup *lookup, Oid table)
{
	const char *query =
		psprintf("SELECT %s FROM %s WHERE name OPERATOR(pg_catalog.=) $1",
				 lookup->must_load ? "*" : "digest, pooling, batchable, max_tokens, grantees",
				 store_name(lookup->caller));
	Relation shell = table_open(table, NoLock);
	Oid owner = shell->rd_rel->relowner;
	Oid user = InvalidOid;
	int security = 0;

	table_close(shell, NoLock);
	SPI_connect();
	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(lookup->may_run_all ? user : owner,
						   security | SECURITY_LOCAL_USERID_CHANGE);
	if (SPI_execute_with_args(query, 1, (Oid[]){TEXTOID}, &lookup->name, NULL, true, 1) !=
		SPI_OK_SELECT)
		elog(ERROR, "could not look up a model");
	SetUserIdAndSecContext(user, security);
	read_row(lookup, SPI_processed > 0 ? SPI_tuptable->vals[0] : NULL, SPI_tuptable->tupdesc);
	SPI_finish();
}

StoredModel
store_find(const FmgrInfo *caller, Datum name, bool must_load)
{
	Oid table = store_oid(caller);
	Oid rows = citus_rows_of(table);
	Lookup lookup = {caller, name, must_load,
					 .may_run_all =
						 pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK};

	/* Neither honouring nor ignoring it is safe: a restore would show what its policies hide. */
	if (check_enable_rls(table, InvalidOid, true) == RLS_ENABLED)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("row-level security on %s is not supported", STORE_TABLE),
						errdetail("A dump would leave out its policies."),
						errhint("Disable it, revoke SELECT on the table, and use onnx_grant().")));
	if (OidIsValid(rows))
		find_by_index(&lookup, rows);
	else
		find_by_query(&lookup, table);
	return lookup.stored;
}
