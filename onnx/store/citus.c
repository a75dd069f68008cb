/*
 * The table of models on a Citus cluster.
 *
 * As a reference table it has one shard, with a copy on every node, and Citus changes all copies in
 * one transaction. The table itself is then a shell, in which any rows are left over from before.
 */
#include "onnx/store/citus.h"

#include "access/genam.h"
#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/pg_namespace.h"
#include "executor/spi.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

static Oid
shard_catalog(void)
{
	return get_relname_relid("pg_dist_shard", PG_CATALOG_NAMESPACE);
}

bool
citus_is_installed(void)
{
	return OidIsValid(shard_catalog());
}

/* 0 if Citus does not manage the table. */
static int64
shard_of(Oid table)
{
	Relation shards = table_open(shard_catalog(), AccessShareLock);
	Oid index = get_relname_relid("pg_dist_shard_logical_relid_index", PG_CATALOG_NAMESPACE);
	TupleDesc columns = RelationGetDescr(shards);
	ScanKeyData key;
	bool is_null = false;

	ScanKeyInit(&key, (AttrNumber) SPI_fnumber(columns, "logicalrelid"), BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(table));

	SysScanDesc scan = systable_beginscan(shards, index, OidIsValid(index), NULL, 1, &key);
	HeapTuple row = systable_getnext(scan);
	int64 shard =
		row != NULL
			? DatumGetInt64(SPI_getbinval(row, columns, SPI_fnumber(columns, "shardid"), &is_null))
			: 0;

	systable_endscan(scan);
	table_close(shards, AccessShareLock);
	return shard;
}

Oid
citus_rows_of(Oid table)
{
	int64 shard = citus_is_installed() ? shard_of(table) : 0;

	if (shard == 0)
		return table;
	return get_relname_relid(psprintf("%s_" INT64_FORMAT, get_rel_name(table), shard),
							 get_rel_namespace(table));
}

static void
call_on_table(const char *query, Oid table)
{
	if (SPI_execute_with_args(query, 1, (Oid[]){REGCLASSOID}, (Datum[]){ObjectIdGetDatum(table)},
							  NULL, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run \"%s\"", query);
}

void
citus_prepare_change(Oid table)
{
	if (!citus_is_installed())
		return;

	/* Until the commit, only the one connection that made the change on a worker can see it. */
	set_config_option("citus.multi_shard_modify_mode", "sequential", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_LOCAL, true, 0, false);
	if (shard_of(table) != 0)
		return;

	/* With no nodes, Citus would register this server under a name that no worker could reach. */
	SPI_connect();
	call_on_table("SELECT pg_catalog.create_reference_table($1) "
				  "WHERE EXISTS (SELECT FROM pg_catalog.pg_dist_node)",
				  table);
	SPI_finish();
}
