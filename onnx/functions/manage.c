/* Importing, dropping and granting models, and reporting on those that are loaded. */
#include "onnx/store/cache.h"
#include "onnx/store/citus.h"
#include "onnx/store/shared_files.h"
#include "onnx/store/store.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "utils/acl.h"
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

/* Runs a statement that returns the digest of at most one row. False if there is none. */
static bool
query_digest(const char *query, int count, Oid *types, Datum *values, const char *nulls,
			 Digest *digest)
{
	bool is_null = false;

	SPI_connect();
	if (SPI_execute_with_args(query, count, types, values, nulls, false, 0) < 0)
		elog(ERROR, "could not run \"%s\"", query);

	bool is_found = SPI_processed > 0;

	if (is_found)
		*digest = digest_of_datum(
			SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &is_null));
	SPI_finish();
	return is_found;
}

/* Updates or deletes the row that the first of the function's text arguments names. */
static Digest
change_row(FunctionCallInfo fcinfo, const char *command, const char *assignment)
{
	Datum values[] = {PG_GETARG_DATUM(0), PG_NARGS() > 1 ? PG_GETARG_DATUM(1) : 0};
	const char *query = psprintf("%s %s %s WHERE name = $1 RETURNING digest", command,
								 store_name(fcinfo->flinfo), assignment);
	Digest digest;

	citus_prepare_change(store_oid(fcinfo->flinfo));
	if (!query_digest(query, Min(PG_NARGS(), 2), (Oid[]){TEXTOID, TEXTOID}, values, NULL, &digest))
		report_unknown_model(values[0]);
	return digest;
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

	Model *model = model_load(
		tensor_host, &(ModelSource){name, PointerGetDatum(file), PointerGetDatum(tokenizer), NULL});
	const Session *session = &model->session;
	Oid types[] = {TEXTOID, BYTEAOID,	  BYTEAOID,		TEXTOID,
				   BOOLOID, TEXTARRAYOID, TEXTARRAYOID, INT4OID};
	Datum values[] = {PG_GETARG_DATUM(0),
					  PointerGetDatum(file),
					  PointerGetDatum(tokenizer),
					  PG_GETARG_DATUM(3),
					  BoolGetDatum(PG_GETARG_BOOL(4) && model->keeps_rows_apart),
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
				 "($2, $3, $4, $5, $6, $7, $8) RETURNING digest",
				 store_name(fcinfo->flinfo));

	const char *lookup =
		psprintf("SELECT digest FROM %s WHERE name = $1", store_name(fcinfo->flinfo));
	Digest old;
	Digest new;

	MemoryContextDelete(model->memory);
	citus_prepare_change(store_oid(fcinfo->flinfo));

	bool replaces = query_digest(lookup, 1, types, values, NULL, &old);

	if (!query_digest(upsert, lengthof(types), types, values, nulls, &new))
		elog(ERROR, "could not store model \"%s\"", name);
	if (replaces && memcmp(&old, &new, sizeof(Digest)) != 0)
		shared_files_remove(&old);
	PG_RETURN_VOID();
}

ENTRY_POINT(tensor_onnx_drop)
{
	Digest digest = change_row(fcinfo, "DELETE FROM", "");

	cache_forget(TextDatumGetCString(PG_GETARG_DATUM(0)));
	shared_files_remove(&digest);
	PG_RETURN_VOID();
}

ENTRY_POINT(tensor_onnx_grant)
{
	get_role_oid_or_public(TextDatumGetCString(PG_GETARG_DATUM(1)));
	change_row(fcinfo, "UPDATE", "SET grantees = array_append(array_remove(grantees, $2), $2)");
	PG_RETURN_VOID();
}

/* The name of a role that is gone can be revoked too. Any other unknown name is a mistake. */
ENTRY_POINT(tensor_onnx_revoke)
{
	const char *lookup = psprintf("SELECT digest FROM %s WHERE name = $1 AND $2 = ANY (grantees)",
								  store_name(fcinfo->flinfo));
	Datum values[] = {PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)};
	Digest digest;

	if (!query_digest(lookup, 2, (Oid[]){TEXTOID, TEXTOID}, values, NULL, &digest))
		get_role_oid_or_public(TextDatumGetCString(values[1]));
	change_row(fcinfo, "UPDATE", "SET grantees = array_remove(grantees, $2)");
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
