/* Finding the batch form of a SQL function. */
#include "pg/batch/lookup.h"

#include "pg/batch/graphs.h"
#include "pg/catalog.h"

#include "catalog/pg_proc.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

static const char *
library_of(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	bool is_null = false;

	if (tuple == NULL)
		elog(ERROR, "cache lookup failed for function %u", function);

	const char *library =
		TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_probin, &is_null));

	ReleaseSysCache(tuple);
	return library;
}

BatchFunction *
batch_function_of(Oid function)
{
	const char *symbol = function_symbol(function);
	const Operator *op = operator_of_function(function);

	if (op != NULL)
		return operator_takes_array(op) ? NULL : batch_operator;
	if (strcmp(symbol, "tensor_fused") == 0)
		return batch_program;
	if (symbol[0] == '\0' ||
		strcmp(function_symbol(get_func_support(function)), "tensor_fusion_support") != 0)
		return NULL;
	return (BatchFunction *) load_external_function(library_of(function),
													psprintf("%s_batch", symbol), false, NULL);
}
