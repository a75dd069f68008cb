/* The columns of a table whose values decide whether, or where, a row may be stored. */
#include "pg/planner/constrained_columns.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "catalog/pg_constraint.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/partcache.h"
#include "utils/rel.h"

/* PostgreSQL's own sets of attributes make room for the system columns. */
#define MEMBER(attribute) (-FirstLowInvalidHeapAttributeNumber + (attribute))
/* From PostgreSQL 18 this is a row of pg_constraint too, but it reads no value. */
#define NOT_NULL_CONSTRAINT 'n'

static Bitmapset *
add_constraint_keys(Bitmapset *members, Oid table)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	ScanKeyData of_table;
	HeapTuple tuple = NULL;

	ScanKeyInit(&of_table, Anum_pg_constraint_conrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));

	SysScanDesc scan =
		systable_beginscan(catalog, ConstraintRelidTypidNameIndexId, true, NULL, 1, &of_table);

	while ((tuple = systable_getnext(scan)) != NULL)
	{
		bool is_null = false;
		Datum keys =
			heap_getattr(tuple, Anum_pg_constraint_conkey, RelationGetDescr(catalog), &is_null);

		if (is_null || ((Form_pg_constraint) GETSTRUCT(tuple))->contype == NOT_NULL_CONSTRAINT)
			continue;

		ArrayType *array = DatumGetArrayTypeP(keys);

		for (int i = 0; i < ARR_DIMS(array)[0]; i++)
			members = bms_add_member(members, MEMBER(((const int16 *) ARR_DATA_PTR(array))[i]));
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return members;
}

Bitmapset *
constrained_columns(Oid table)
{
	Relation relation = table_open(table, AccessShareLock);
	Bitmapset *members =
		add_constraint_keys(RelationGetIndexAttrBitmap(relation, INDEX_ATTR_BITMAP_KEY), table);
	Bitmapset *columns = NULL;

	pull_varattnos((Node *) RelationGetPartitionQual(relation), 1, &members);
	for (int column = 1; column <= RelationGetNumberOfAttributes(relation); column++)
		if (bms_is_member(MEMBER(column), members) || bms_is_member(MEMBER(0), members) ||
			has_partition_attrs(relation, bms_make_singleton(MEMBER(column)), NULL))
			columns = bms_add_member(columns, column);
	table_close(relation, NoLock);
	return columns;
}
