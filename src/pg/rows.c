/*
 * Returning rows: a set of them, or one.
 *
 * In a select list a set is returned a row at a time, so a LIMIT pays only for what it takes. In
 * FROM the executor stores the whole set in any case, and it is quicker to fill its tuplestore
 * here.
 */
#include "pg/rows.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#define MAX_COLUMNS 4
/* PostgreSQL forms a smaller row within a few milliseconds. */
#define LARGE_ROW_BYTES ((size_t) 8 << 20)

/* This leaves garbage in the current memory context, which must therefore be short-lived. */
static TupleDesc
result_columns(FunctionCallInfo fcinfo)
{
	TupleDesc columns = NULL;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE ||
		columns->natts > MAX_COLUMNS)
		elog(ERROR, "return type must be a row type");
	return columns;
}

static Datum
form_row(TupleDesc columns, Datum *values)
{
	bool nulls[MAX_COLUMNS] = {false};

	return HeapTupleGetDatum(heap_form_tuple(columns, values, nulls));
}

static Datum
return_next_row(FunctionCallInfo fcinfo, RowSource source)
{
	if (SRF_IS_FIRSTCALL())
	{
		FuncCallContext *set = SRF_FIRSTCALL_INIT();
		MemoryContext before = MemoryContextSwitchTo(set->multi_call_memory_ctx);

		/* What this Context holds is freed with the set's memory. */
		BEGIN_CALL(cx);
		set->tuple_desc = BlessTupleDesc(result_columns(fcinfo));
		set->user_fctx = source.start(cx, fcinfo);
		MemoryContextSwitchTo(before);
	}

	BEGIN_CALL(cx);
	FuncCallContext *set = SRF_PERCALL_SETUP();
	Datum values[MAX_COLUMNS];

	if (!source.next(cx, set->user_fctx, values))
		SRF_RETURN_DONE(set);
	SRF_RETURN_NEXT(set, end_call(cx, form_row(set->tuple_desc, values)));
}

static Datum
return_all_rows(FunctionCallInfo fcinfo, RowSource source, ReturnSetInfo *set)
{
	BEGIN_CALL(cx);
	void *state = source.start(cx, fcinfo);
	int held_by_state = cx->held_count;
	TupleDesc columns = result_columns(fcinfo);
	/* NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): in PostgreSQL's macro */
	MemoryContext row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "tensor row", ALLOCSET_DEFAULT_SIZES);
	MemoryContext before = MemoryContextSwitchTo(set->econtext->ecxt_per_query_memory);
	Datum values[MAX_COLUMNS];
	bool nulls[MAX_COLUMNS] = {false};

	/* The executor frees these two. */
	set->setDesc = CreateTupleDescCopy(columns);
	set->setResult =
		tuplestore_begin_heap((set->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
	set->returnMode = SFRM_Materialize;

	MemoryContextSwitchTo(row_memory);
	while (source.next(cx, state, values))
	{
		tuplestore_putvalues(set->setResult, columns, values, nulls);
		context_release(cx, held_by_state);
		MemoryContextReset(row_memory);
		CHECK(context_continue(cx));
	}
	context_release(cx, 0);
	MemoryContextSwitchTo(before);
	MemoryContextDelete(row_memory);
	return (Datum) 0;
}

Datum
return_rows(FunctionCallInfo fcinfo, RowSource source)
{
	ReturnSetInfo *set = (ReturnSetInfo *) fcinfo->resultinfo;

	if (set != NULL && IsA(set, ReturnSetInfo) &&
		(set->allowedModes & SFRM_Materialize_Preferred) != 0)
		return return_all_rows(fcinfo, source, set);
	return return_next_row(fcinfo, source);
}

/* The bytes of a row whose columns are all plain variable-length values. 0 for any other row. */
static size_t
plain_row_size(TupleDesc columns, const Datum *values)
{
	size_t size = MAXALIGN(SizeofHeapTupleHeader);

	for (int i = 0; i < columns->natts; i++)
	{
		const FormData_pg_attribute *column = TupleDescAttr(columns, i);

		if (column->attlen != -1 || VARATT_IS_EXTENDED(DatumGetPointer(values[i])))
			return 0;
		size = att_align_nominal(size, column->attalign) + VARSIZE(DatumGetPointer(values[i]));
	}
	return size;
}

/* As form_row(), which cannot be interrupted. */
static Datum
form_large_row(TupleDesc columns, const Datum *values, size_t size)
{
	BEGIN_CALL(cx);
	HeapTupleHeader row = allocate_result(cx, size);
	size_t end = MAXALIGN(SizeofHeapTupleHeader);

	memset(row, 0, end);
	HeapTupleHeaderSetDatumLength(row, size);
	HeapTupleHeaderSetTypeId(row, columns->tdtypeid);
	HeapTupleHeaderSetTypMod(row, columns->tdtypmod);
	HeapTupleHeaderSetNatts(row, columns->natts);
	ItemPointerSetInvalid(&row->t_ctid);
	row->t_infomask = HEAP_HASVARWIDTH;
	row->t_hoff = (uint8) end;
	for (int i = 0; i < columns->natts; i++)
	{
		const void *value = DatumGetPointer(values[i]);
		size_t start = att_align_nominal(end, TupleDescAttr(columns, i)->attalign);

		memset((char *) row + end, 0, start - end);
		CHECK(context_copy(cx, (char *) row + start, value, VARSIZE(value)));
		end = start + VARSIZE(value);
	}
	ASSERT(end == size);
	return PointerGetDatum(row);
}

Datum
row_datum(FunctionCallInfo fcinfo, Datum *values)
{
	TupleDesc columns = BlessTupleDesc(result_columns(fcinfo));
	size_t size = plain_row_size(columns, values);

	/* PostgreSQL refuses a row that is too large. */
	return size >= LARGE_ROW_BYTES && AllocSizeIsValid(size) ? form_large_row(columns, values, size)
															 : form_row(columns, values);
}
