/* Importing and dropping models, and reporting on those that are loaded. */
#include "onnx/store/cache.h"
#include "onnx/store/store.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/builtins.h"

/* pg_dump writes a row as one line of less than 1 GB, with two digits for each byte. */
#define MAX_STORED_BYTES ((size_t) 500 << 20)

static Datum
describe_ports(const Port *ports, int count)
{
	Datum *items = palloc(sizeof(Datum) * (size_t) count);

	for (int i = 0; i < count; i++)
		items[i] = CStringGetTextDatum(port_describe(&ports[i]));
	return PointerGetDatum(construct_array(items, count, TEXTOID, -1, false, TYPALIGN_INT));
}

static bytea *
utf8_bytes(Datum string)
{
	const text *source = DatumGetTextPP(string);
	const char *converted =
		pg_server_to_any(text_to_cstring(source), (int) VARSIZE_ANY_EXHDR(source), PG_UTF8);

	return cstring_to_text(converted);
}

static void
check_import_arguments(FunctionCallInfo fcinfo)
{
	if (PG_NARGS() < 6)
		report_outdated_extension();
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(3) || PG_ARGISNULL(4))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("only the tokenizer and max_tokens of a model may be NULL")));

	const char *pooling = TextDatumGetCString(PG_GETARG_DATUM(3));

	if (strcmp(pooling, "mean") != 0 && strcmp(pooling, "cls") != 0)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("unknown pooling \"%s\"", pooling), errhint("Use 'mean' or 'cls'.")));
	if (!PG_ARGISNULL(5) && PG_GETARG_INT32(5) < 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("max_tokens must be positive, not %d", PG_GETARG_INT32(5)),
						errhint("With NULL, no text is cut.")));
	if (!PG_ARGISNULL(5) && PG_ARGISNULL(2))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("max_tokens needs a tokenizer")));
}

ENTRY_POINT(tensor_onnx_import)
{
	check_import_arguments(fcinfo);

	const char *name = TextDatumGetCString(PG_GETARG_DATUM(0));
	bytea *file = PG_GETARG_BYTEA_PP(1);
	bytea *tokenizer = PG_ARGISNULL(2) ? NULL : utf8_bytes(PG_GETARG_DATUM(2));

	if (VARSIZE_ANY(file) + (tokenizer != NULL ? VARSIZE(tokenizer) : 0) > MAX_STORED_BYTES)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("the ONNX model is too large to store"),
				 errdetail("A model and its tokenizer may have %zu MB.", MAX_STORED_BYTES >> 20)));

	Model *model = model_load(name, file, tokenizer);
	const Session *session = &model->session;
	Oid types[] = {TEXTOID, BYTEAOID,	  BYTEAOID,		TEXTOID,
				   BOOLOID, TEXTARRAYOID, TEXTARRAYOID, INT4OID};
	Datum values[] = {PG_GETARG_DATUM(0),
					  PointerGetDatum(file),
					  PointerGetDatum(tokenizer),
					  PG_GETARG_DATUM(3),
					  BoolGetDatum(PG_GETARG_BOOL(4) && !model->mixes_rows),
					  describe_ports(session->inputs, session->input_count),
					  describe_ports(session->outputs, session->output_count),
					  PG_GETARG_DATUM(5)};
	const char nulls[] = {' ', ' ', PG_ARGISNULL(2) ? 'n' : ' ', ' ', ' ',
						  ' ', ' ', PG_ARGISNULL(5) ? 'n' : ' '};
	const char *upsert =
		psprintf("INSERT INTO %s (name, model, tokenizer, pooling, batchable, inputs, outputs, "
				 "given_max_tokens) "
				 "VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (name) DO UPDATE "
				 "SET (model, tokenizer, pooling, batchable, inputs, outputs, given_max_tokens) = "
				 "($2, $3, $4, $5, $6, $7, $8)",
				 store_name(fcinfo->flinfo));

	MemoryContextDelete(model->memory);
	SPI_connect();
	if (SPI_execute_with_args(upsert, lengthof(types), types, values, nulls, false, 0) !=
		SPI_OK_INSERT)
		elog(ERROR, "could not store model \"%s\"", name);
	SPI_finish();
	PG_RETURN_VOID();
}

ENTRY_POINT(tensor_onnx_drop)
{
	Datum name = PG_GETARG_DATUM(0);
	const char *query = psprintf("DELETE FROM %s WHERE name = $1", store_name(fcinfo->flinfo));

	SPI_connect();
	if (SPI_execute_with_args(query, 1, (Oid[]){TEXTOID}, &name, NULL, false, 0) != SPI_OK_DELETE)
		elog(ERROR, "could not drop a model");
	if (SPI_processed == 0)
		report_unknown_model(name);
	SPI_finish();
	cache_forget(TextDatumGetCString(name));
	PG_RETURN_VOID();
}

ENTRY_POINT(tensor_onnx_stats)
{
	CacheUsage usage = cache_usage();
	Datum values[] = {Int32GetDatum(usage.models), Int32GetDatum(usage.models_on_gpu),
					  Int64GetDatum((int64) usage.bytes), Int64GetDatum(counters.loads),
					  Int64GetDatum(counters.runs)};
	bool nulls[lengthof(values)] = {0};
	TupleDesc row = NULL;

	if (get_call_result_type(fcinfo, NULL, &row) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(row), values, nulls));
}
