/* Recognising calls of our own functions in an expression. */
#include "pg/recognise.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

Oid
function_of(const Node *node)
{
	if (IsA(node, FuncExpr))
		return ((const FuncExpr *) node)->funcid;
	return IsA(node, OpExpr) ? ((const OpExpr *) node)->opfuncid : InvalidOid;
}

List *
arguments_of(const Node *call)
{
	if (IsA(call, FuncExpr))
		return ((const FuncExpr *) call)->args;
	return IsA(call, OpExpr) ? ((const OpExpr *) call)->args : NIL;
}

const char *
public_symbol(Oid function)
{
	HeapTuple tuple = function >= FirstNormalObjectId
						  ? SearchSysCache1(PROCOID, ObjectIdGetDatum(function))
						  : NULL;
	const char *symbol = "";
	bool is_null = false;

	if (tuple == NULL)
		return symbol;
	if (((Form_pg_proc) GETSTRUCT(tuple))->prolang == ClanguageId)
		symbol =
			TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &is_null));
	ReleaseSysCache(tuple);
	if (strncmp(symbol, "tensor_", strlen("tensor_")) != 0)
		return "";
#if PG_VERSION_NUM >= 160000
	return object_aclcheck(ProcedureRelationId, function, ACL_ID_PUBLIC, ACL_EXECUTE) == ACLCHECK_OK
#else
	return pg_proc_aclcheck(function, ACL_ID_PUBLIC, ACL_EXECUTE) == ACLCHECK_OK
#endif
			   ? symbol
			   : "";
}
