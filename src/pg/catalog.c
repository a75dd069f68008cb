/* Our functions in this database's catalog, and who may call them. */
#include "pg/catalog.h"

#include "core/graph/notation.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#define OPERATOR_PREFIX "tensor_form_"
#define COMMON_PREFIX "tensor_"

/* What one scan of pg_proc found. It is read again after any function has changed. */
static struct
{
	MemoryContext memory;
	uint64 changes;
	uint64 changes_when_read;
	/* For each operator, in the order of `operators`. */
	List **overloads;
	List *casts_to_number;
	Oid fused;
} catalog = {.changes = 1};

static void
count_change(Datum unused, int cache, uint32 hash)
{
	catalog.changes++;
}

void
catalog_install(void)
{
	CacheRegisterSyscacheCallback(PROCOID, count_change, (Datum) 0);
}

static const char *
symbol_of_tuple(HeapTuple tuple)
{
	bool is_null = false;

	if (((Form_pg_proc) GETSTRUCT(tuple))->prolang != ClanguageId)
		return "";
	return TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &is_null));
}

const char *
function_symbol(Oid function)
{
	HeapTuple tuple = function >= FirstNormalObjectId
						  ? SearchSysCache1(PROCOID, ObjectIdGetDatum(function))
						  : NULL;

	if (tuple == NULL)
		return "";

	const char *symbol = symbol_of_tuple(tuple);

	ReleaseSysCache(tuple);
	return symbol;
}

bool
is_tensor_type(Oid type)
{
	return strcmp(function_symbol(get_typsubscript(type, NULL)), "tensor_subscript_handler") == 0;
}

static const Operator *
operator_after_prefix(const char *symbol, const char *prefix)
{
	size_t length = strlen(prefix);

	if (strncmp(symbol, prefix, length) != 0)
		return NULL;
	return operator_find(symbol + length, strlen(symbol) - length);
}

/* A function that takes an operator's variadic arguments as one array has a symbol of its own. */
static const Operator *
operator_of_symbol(const char *symbol)
{
	const Operator *op = operator_after_prefix(symbol, OPERATOR_PREFIX);

	if (op != NULL)
		return op;
	op = operator_after_prefix(symbol, COMMON_PREFIX);
	return op != NULL && operator_takes_array(op) ? op : NULL;
}

const Operator *
operator_of_function(Oid function)
{
	return operator_of_symbol(function_symbol(function));
}

static void
note_function(HeapTuple tuple)
{
	Oid function = ((Form_pg_proc) GETSTRUCT(tuple))->oid;
	const char *symbol = symbol_of_tuple(tuple);
	const Operator *op = operator_of_symbol(symbol);

	if (op != NULL)
	{
		List **overloads = &catalog.overloads[operator_index(op)];

		*overloads = lappend_oid(*overloads, function);
	}
	else if (strcmp(symbol, "tensor_to_number") == 0)
		catalog.casts_to_number = lappend_oid(catalog.casts_to_number, function);
	else if (strcmp(symbol, "tensor_fused") == 0)
		catalog.fused = function;
}

static void
read_catalog(void)
{
	uint64 changes = catalog.changes;
	ScanKeyData created_by_users;
	HeapTuple tuple = NULL;

	if (catalog.changes_when_read == changes)
		return;
	if (catalog.memory == NULL)
		catalog.memory =
			AllocSetContextCreate(TopMemoryContext, "tensor catalog", ALLOCSET_SMALL_SIZES);
	MemoryContextReset(catalog.memory);

	MemoryContext before = MemoryContextSwitchTo(catalog.memory);

	catalog.overloads = palloc0(sizeof(List *) * (size_t) operator_count);
	catalog.casts_to_number = NIL;
	catalog.fused = InvalidOid;
	ScanKeyInit(&created_by_users, Anum_pg_proc_oid, BTGreaterEqualStrategyNumber, F_OIDGE,
				ObjectIdGetDatum(FirstNormalObjectId));

	Relation functions = table_open(ProcedureRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(functions, ProcedureOidIndexId, true, NULL, 1, &created_by_users);

	while ((tuple = systable_getnext(scan)) != NULL)
		note_function(tuple);
	systable_endscan(scan);
	table_close(functions, AccessShareLock);
	MemoryContextSwitchTo(before);
	catalog.changes_when_read = changes;
}

List *
overloads_of(const Operator *op)
{
	read_catalog();
	return catalog.overloads[operator_index(op)];
}

static bool
may_execute(Oid function, Oid role)
{
#if PG_VERSION_NUM >= 160000
	return object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE) == ACLCHECK_OK;
#else
	return pg_proc_aclcheck(function, role, ACL_EXECUTE) == ACLCHECK_OK;
#endif
}

static bool
function_is_public(Oid function)
{
	return OidIsValid(function) && may_execute(function, ACL_ID_PUBLIC);
}

/* InvalidOid if the role may execute them all. */
static Oid
first_refused_overload(const Operator *op, Oid role)
{
	List *overloads = overloads_of(op);
	ListCell *cell = NULL;

	foreach (cell, overloads)
		if (!may_execute(lfirst_oid(cell), role))
			return lfirst_oid(cell);
	return InvalidOid;
}

bool
operator_is_public(const Operator *op)
{
	return !OidIsValid(first_refused_overload(op, ACL_ID_PUBLIC));
}

void
check_operator_privilege(const Operator *op)
{
	Oid refused = first_refused_overload(op, GetUserId());

	if (OidIsValid(refused))
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, get_func_name(refused));
	/* Subscripts are part of the type, and need no privilege. */
	if (overloads_of(op) == NIL && op != &operator_subscript)
		ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
						errmsg("malformed tensor program: unknown function"),
						errdetail("No function in this database evaluates %s.", op->name)));
}

Oid
public_fused_function(void)
{
	read_catalog();
	return function_is_public(catalog.fused) ? catalog.fused : InvalidOid;
}

Oid
public_cast_to_number(Oid type)
{
	ListCell *cell = NULL;

	read_catalog();
	foreach (cell, catalog.casts_to_number)
		if (get_func_rettype(lfirst_oid(cell)) == type && function_is_public(lfirst_oid(cell)))
			return lfirst_oid(cell);
	return InvalidOid;
}
