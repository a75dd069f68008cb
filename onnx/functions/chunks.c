/* onnx_chunks(): a text as rows that each fit a model. */
#include "onnx/text/chunks.h"

#include "onnx/functions/encoder.h"
#include "onnx/text/utf8.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

/* The most tokens of a chunk, for a model that was given no limit. Few were trained on more. */
#define USUAL_TOKENS 512

/* A call site remembers arguments as varlenas, so the overlap is passed to it as one. */
typedef struct StoredOverlap
{
	int32 header;
	int32 tokens;
} StoredOverlap;

/* The result is a bytea of Chunks, whose counts of tokens include the special ones. */
static Datum
find_chunks(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo)
{
	const Tokenizer *tokenizer = bound->model->tokenizer;
	int overlap = ((const StoredOverlap *) PG_GETARG_POINTER(2))->tokens;
	int limit = 0;

	CHECK(need_tokenizer(cx, bound, 1) && find_token_limit(cx, bound, USUAL_TOKENS, &limit));

	int special = special_token_count(tokenizer, 1);
	Chunker chunker = {tokenizer, piece_of_datum(PG_GETARG_DATUM(1)),
					   Min(limit, INT32_MAX - 1) - special, overlap};
	StringInfoData chunks;

	if (overlap < 0 || overlap >= chunker.room)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("overlap must be at least 0, and less than the tokens of a chunk"),
						errdetail("It is %d, and a chunk has room for %d besides the special ones.",
								  overlap, chunker.room)));
	initStringInfo(&chunks);
	appendStringInfoSpaces(&chunks, VARHDRSZ);
	for (Chunk chunk = {0}; (size_t) chunk.end < chunker.text.length;)
	{
		if (!next_chunk(&chunker, &chunk))
			ereport(ERROR, (errcode(ERRCODE_STRING_DATA_RIGHT_TRUNCATION),
							errmsg("a single character has more tokens than the model takes"),
							errhint("Import the model with a larger max_tokens.")));
		appendBinaryStringInfo(
			&chunks, (const char *) &(Chunk){chunk.start, chunk.end, chunk.tokens + special},
			sizeof(Chunk));
	}
	SET_VARSIZE(chunks.data, chunks.len);
	return PointerGetDatum(chunks.data);
}

static void
start_rows(FunctionCallInfo fcinfo, ReturnSetInfo *set)
{
	if (set == NULL || !IsA(set, ReturnSetInfo) || (set->allowedModes & SFRM_Materialize) == 0)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("set-valued function called in context that cannot accept a set")));

	MemoryContext before = MemoryContextSwitchTo(set->econtext->ecxt_per_query_memory);

	if (get_call_result_type(fcinfo, NULL, &set->setDesc) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	set->setResult =
		tuplestore_begin_heap((set->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
	set->returnMode = SFRM_Materialize;
	MemoryContextSwitchTo(before);
}

/* A part of a text in UTF-8, in the database's encoding. */
static text *
text_between(Piece source, int start, int end)
{
	const char *part = source.text + start;
	const char *converted = pg_any_to_server(part, end - start, PG_UTF8);

	return converted == part ? cstring_to_text_with_len(part, end - start)
							 : cstring_to_text(converted);
}

static void
add_rows(const ReturnSetInfo *set, Piece source, const Chunk *chunks, int count)
{
	MemoryContext row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "onnx_chunks", ALLOCSET_DEFAULT_SIZES);
	MemoryContext before = MemoryContextSwitchTo(row_memory);
	int position = 1;

	for (int i = 0; i < count; i++)
	{
		const text *passed = text_between(source, i > 0 ? chunks[i - 1].start : 0, chunks[i].start);

		position += pg_mbstrlen_with_len(VARDATA(passed), (int) (VARSIZE(passed) - VARHDRSZ));

		Datum values[] = {Int32GetDatum(i), Int32GetDatum(position),
						  PointerGetDatum(text_between(source, chunks[i].start, chunks[i].end)),
						  Int32GetDatum(chunks[i].tokens)};
		bool nulls[lengthof(values)] = {0};

		CHECK_FOR_INTERRUPTS();
		tuplestore_putvalues(set->setResult, set->setDesc, values, nulls);
		MemoryContextReset(row_memory);
	}
	MemoryContextSwitchTo(before);
	MemoryContextDelete(row_memory);
}

ENTRY_POINT(tensor_onnx_chunks)
{
	LOCAL_FCINFO(call, 3);
	ReturnSetInfo *set = (ReturnSetInfo *) fcinfo->resultinfo;
	StoredOverlap overlap = {.tokens = PG_GETARG_INT32(2)};

	SET_VARSIZE(&overlap, sizeof(overlap));
	memcpy(call, fcinfo, SizeForFunctionCallInfo(3));
	call->args[2].value = PointerGetDatum(&overlap);

	const bytea *chunks = DatumGetByteaP(site_call(call, find_chunks));

	start_rows(fcinfo, set);
	add_rows(set, piece_of_datum(PG_GETARG_DATUM(1)), (const Chunk *) VARDATA(chunks),
			 (int) ((VARSIZE(chunks) - VARHDRSZ) / sizeof(Chunk)));
	return (Datum) 0;
}
