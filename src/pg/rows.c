/* Returning a set of rows, all made in one call. */
#include "pg/rows.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "utils/tuplestore.h"

#define MAX_COLUMNS 4

static TupleDesc
result_columns(FunctionCallInfo fcinfo)
{
	TupleDesc columns = NULL;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE ||
		columns->natts > MAX_COLUMNS)
		elog(ERROR, "return type must be a row type");
	return columns;
}

ReturnSetInfo *
rows_start(FunctionCallInfo fcinfo)
{
	ReturnSetInfo *rows = (ReturnSetInfo *) fcinfo->resultinfo;

	if (rows == NULL || !IsA(rows, ReturnSetInfo) || (rows->allowedModes & SFRM_Materialize) == 0)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("set-valued function called in context that cannot accept a set")));

	MemoryContext before = MemoryContextSwitchTo(rows->econtext->ecxt_per_query_memory);

	rows->returnMode = SFRM_Materialize;
	rows->setDesc = result_columns(fcinfo);
	rows->setResult =
		tuplestore_begin_heap((rows->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
	MemoryContextSwitchTo(before);
	return rows;
}

void
rows_add(ReturnSetInfo *rows, Datum *values)
{
	bool nulls[MAX_COLUMNS] = {false};

	CHECK_FOR_INTERRUPTS();
	tuplestore_putvalues(rows->setResult, rows->setDesc, values, nulls);
}

Datum
row_datum(FunctionCallInfo fcinfo, Datum *values)
{
	bool nulls[MAX_COLUMNS] = {false};

	return HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(result_columns(fcinfo)), values, nulls));
}
