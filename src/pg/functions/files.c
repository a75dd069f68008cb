/* Tensors to and from bytea: raw elements, npy files and safetensors files. */
#include "pg/arguments.h"
#include "pg/rows.h"
#include "pg/storage/fetch.h"

#include "core/formats/binary.h"
#include "core/formats/npy.h"
#include "core/formats/safetensors.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

typedef struct Bytes
{
	const u8 *data;
	size_t size;
} Bytes;

static Bytes
bytes_arg(FunctionCallInfo fcinfo, int n)
{
	bytea *value = PG_GETARG_BYTEA_PP(n);

	return (Bytes){(const u8 *) VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

ENTRY_POINT(tensor_to_bytes)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);

	return varlena_result(cx, "", 0, tensor.data, tensor_bytes(&tensor));
}

ENTRY_POINT(tensor_from_bytes)
{
	if (has_null_among_first(fcinfo, 2))
		PG_RETURN_NULL();

	BEGIN_CALL(cx);
	DType dtype = dtype_arg(cx, fcinfo, 1, DT_NONE);
	Shape shape = PG_ARGISNULL(2) ? (Shape){1, {-1}} : shape_arg(cx, fcinfo, 2);
	Bytes bytes = bytes_arg(fcinfo, 0);
	Tensor result;

	CHECK(binary_read_raw(cx, bytes.data, bytes.size, dtype, &shape, &result));
	return tensor_result(cx, &result);
}

ENTRY_POINT(tensor_to_npy)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	NpyFile file;

	CHECK(npy_write(cx, &tensor, &file));
	return varlena_result(cx, file.header, file.header_size, file.tensor.data,
						  tensor_bytes(&file.tensor));
}

ENTRY_POINT(tensor_from_npy)
{
	BEGIN_CALL(cx);
	Bytes file = bytes_arg(fcinfo, 0);
	Tensor result;

	CHECK(npy_read(cx, file.data, file.size, &result));
	return tensor_result(cx, &result);
}

/* The name in the database's encoding. */
static Datum
name_datum(Context *cx, const NamedTensor *entry)
{
	int length = (int) entry->name_length;

	CHECK(pg_verify_mbstr(PG_UTF8, entry->name, length, true) ||
		  FAIL(cx, STATUS_BAD_BINARY, "invalid safetensors file: the name \"%s\" is not UTF-8",
			   excerpt(entry->name, entry->name_length).text));
	return CStringGetTextDatum(pg_any_to_server(pnstrdup(entry->name, length), length, PG_UTF8));
}

typedef struct SafetensorsState
{
	NamedTensor *entries;
	size_t count;
	size_t next_entry;
} SafetensorsState;

static void *
safetensors_start(Context *cx, FunctionCallInfo fcinfo)
{
	SafetensorsState *state = palloc0(sizeof(SafetensorsState));
	Bytes file = bytes_arg(fcinfo, 0);

	CHECK(safetensors_list(cx, file.data, file.size, &state->entries, &state->count));
	return state;
}

static bool
safetensors_next(Context *cx, void *argument, Datum *columns)
{
	SafetensorsState *state = argument;

	if (state->next_entry == state->count)
		return false;

	const NamedTensor *entry = &state->entries[state->next_entry++];
	Tensor tensor;

	CHECK(safetensors_load(cx, entry, &tensor));
	columns[0] = name_datum(cx, entry);
	columns[1] = tensor_datum(cx, &tensor);
	return true;
}

ENTRY_POINT(tensor_from_safetensors)
{
	return return_rows(fcinfo, (RowSource){safetensors_start, safetensors_next});
}
