/* The function that stands in for a fused tree of calls. */
#include "pg/functions/fused.h"

#include "pg/arguments.h"
#include "pg/settings.h"
#include "pg/functions/site.h"

#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

typedef struct FusedSite
{
	/* Holds the rest, and is reset if a call brings another program. */
	MemoryContext memory;
	text *program;
	bool program_is_constant;
	bool streamed;
	Site *site;
} FusedSite;

/* A Stream passed as a datum. It is an expanded object, which stored bytes cannot imitate. */
typedef struct StreamedValue
{
	ExpandedObjectHeader header;
	Stream stream;
} StreamedValue;

static Size
streamed_size(ExpandedObjectHeader *header)
{
	const Tensor *tensor = &((StreamedValue *) header)->stream.tensor;

	return HEADER_BYTES(tensor->shape.rank) + tensor_bytes(tensor);
}

static void
streamed_flatten(ExpandedObjectHeader *header, void *result, Size size)
{
	BEGIN_CALL(cx);
	Tensor built;

	CHECK(stream_build(cx, &((StreamedValue *) header)->stream, &built));
	CHECK(context_copy(cx, result, built.stored, size));
	SET_VARSIZE(result, size);
	context_release(cx, 0);
}

static const ExpandedObjectMethods streamed_methods = {streamed_size, streamed_flatten};

const Stream *
stream_arg(Context *cx, FunctionCallInfo fcinfo, Stream *storage)
{
	Datum datum = PG_GETARG_DATUM(0);

	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum)) &&
		DatumGetEOHP(datum)->eoh_methods == &streamed_methods)
		return &((StreamedValue *) DatumGetEOHP(datum))->stream;
	storage->runner = NULL;
	open_datum(cx, datum, &storage->tensor);
	return storage;
}

static __attribute__((noinline)) FusedSite *
prepare_site(Context *cx, FunctionCallInfo fcinfo)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	FusedSite *fused = flinfo->fn_extra;
	text *source = PG_GETARG_TEXT_P(0);
	Node *source_expression = argument_expression(fcinfo, 0);
	Program program;

	if (fused == NULL)
	{
		fused = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(FusedSite));
		fused->memory =
			AllocSetContextCreate(flinfo->fn_mcxt, "tensor program", ALLOCSET_SMALL_SIZES);
		flinfo->fn_extra = fused;
	}
	if (fused->site != NULL && VARSIZE(source) == VARSIZE(fused->program) &&
		memcmp(source, fused->program, VARSIZE(source)) == 0)
		return fused;

	fused->site = NULL;
	MemoryContextReset(fused->memory);
	CHECK(program_parse(cx, &program, VARDATA(source), VARSIZE(source) - VARHDRSZ, PG_NARGS() - 1));
	fused->program =
		memcpy(MemoryContextAlloc(fused->memory, VARSIZE(source)), source, VARSIZE(source));
	fused->site =
		site_create(cx, fcinfo, &program, 1, get_func_rettype(flinfo->fn_oid), fused->memory);
	fused->program_is_constant = source_expression != NULL && IsA(source_expression, Const);
	fused->streamed = flinfo->fn_expr != NULL && IsA(flinfo->fn_expr, FuncExpr) &&
					  ((FuncExpr *) flinfo->fn_expr)->funcformat == FORMAT_STREAMED;
	return fused;
}

/* tensor_fused(program text, VARIADIC "any") */
ENTRY_POINT(tensor_fused)
{
	BEGIN_CALL(cx);
	FusedSite *fused = fcinfo->flinfo->fn_extra;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	if (unlikely(fused == NULL || !fused->program_is_constant))
		fused = prepare_site(cx, fcinfo);
	statistics.fused_calls++;
	if (!fused->streamed)
		return site_call(cx, fused->site, fcinfo);
	if (!site_fetch(cx, fused->site, fcinfo))
		PG_RETURN_NULL();

	/* What the Context holds is still needed, and goes with the row's memory. */
	StreamedValue *value = palloc(sizeof(StreamedValue));

	EOH_init_header(&value->header, &streamed_methods, CurrentMemoryContext);
	CHECK(expression_open(cx, fused->site->expression, &value->stream));
	return EOHPGetRODatum(&value->header);
}
