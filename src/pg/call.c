/* The core's view of a backend, its errors as PostgreSQL's, and tensors as datums. */
#include "pg/call.h"

#include "pg/lookahead.h"

#include "access/detoast.h"
#include "access/table.h"
#include "access/tableam.h"
#include "common/shortest_dec.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include <sys/mman.h>

#define HUGE_PAGE ((size_t) 2 << 20)

size_t lookahead_buffer;

static void *
backend_allocate(void *pool, size_t bytes)
{
	if (bytes > MaxAllocHugeSize)
		return NULL;

	char *block = MemoryContextAllocExtended(pool != NULL ? pool : CurrentMemoryContext, bytes,
											 MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);

#ifdef MADV_HUGEPAGE
	/* Faulting in a large result 4 kB at a time takes longer than computing it. */
	if (unlikely(bytes >= 2 * HUGE_PAGE) && block != NULL)
	{
		size_t skipped = -(uintptr_t) block % HUGE_PAGE;

		(void) madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
	}
#endif
	return block;
}

static bool
backend_interrupted(void)
{
	return (QueryCancelPending || ProcDiePending) && INTERRUPTS_CAN_BE_PROCESSED();
}

Host backend_host = {
	.allocate = backend_allocate,
	.release = pfree,
	.interrupted = backend_interrupted,
	.print_f32 = float_to_shortest_decimal_bufn,
	.print_f64 = double_to_shortest_decimal_bufn,
};

static int
sqlstate_of(Status status)
{
	static const int sqlstates[] = {
		[STATUS_NONE] = ERRCODE_INTERNAL_ERROR,
		[STATUS_BAD_TEXT] = ERRCODE_INVALID_TEXT_REPRESENTATION,
		[STATUS_BAD_BINARY] = ERRCODE_INVALID_BINARY_REPRESENTATION,
		[STATUS_DATA] = ERRCODE_DATA_EXCEPTION,
		[STATUS_RANGE] = ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
		[STATUS_NULL] = ERRCODE_NULL_VALUE_NOT_ALLOWED,
		[STATUS_DIVISION] = ERRCODE_DIVISION_BY_ZERO,
		[STATUS_PARAMETER] = ERRCODE_INVALID_PARAMETER_VALUE,
		[STATUS_INDEX] = ERRCODE_ARRAY_SUBSCRIPT_ERROR,
		[STATUS_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
		[STATUS_MEMORY] = ERRCODE_OUT_OF_MEMORY,
		[STATUS_UNAVAILABLE] = ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
		[STATUS_DAMAGED] = ERRCODE_DATA_CORRUPTED,
		[STATUS_INTERRUPTED] = ERRCODE_QUERY_CANCELED,
	};

	return sqlstates[status];
}

#define ERROR_FIELDS(error)                                                        \
	(errcode(sqlstate_of((error).status)), errmsg_internal("%s", (error).message), \
	 (error).detail[0] != '\0' ? errdetail_internal("%s", (error).detail) : 0,     \
	 (error).hint[0] != '\0' ? errhint("%s", (error).hint) : 0)

void
raise_error(Context *cx)
{
	/* The memory context may outlive the error, as it does in a PL/pgSQL exception block. */
	context_release(cx, 0);
	CHECK_FOR_INTERRUPTS();
	ereport(ERROR, ERROR_FIELDS(cx->error));
}

Datum
report_error(Context *cx, FunctionCallInfo fcinfo)
{
#if PG_VERSION_NUM >= 160000
	if (cx->error.status < STATUS_MEMORY)
	{
		context_release(cx, 0);
		ereturn(fcinfo->context, (Datum) 0, ERROR_FIELDS(cx->error));
	}
#endif
	raise_error(cx);
}

/* As detoast_attr() would, but into memory from our allocator. */
static struct varlena *
fetch_uncompressed(Context *cx, const struct varatt_external *pointer, MemoryContext memory)
{
	int32 size = VARATT_EXTERNAL_GET_EXTSIZE(*pointer);
	struct varlena *value = context_allocate_in(cx, memory, (size_t) size + VARHDRSZ);

	CHECK(value != NULL);
	SET_VARSIZE(value, size + VARHDRSZ);

	Relation toast = table_open(pointer->va_toastrelid, AccessShareLock);

	if (size > 0)
		table_relation_fetch_toast_slice(toast, pointer->va_valueid, size, 0, size, value);
	table_close(toast, AccessShareLock);
	return value;
}

struct varlena *
flat_value(Context *cx, Datum datum, MemoryContext memory)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);

	if (likely(!VARATT_IS_EXTENDED(value) && (uintptr_t) value % sizeof(f64) == 0))
		return value;
	if (VARATT_IS_EXTERNAL_ONDISK(value))
	{
		struct varatt_external pointer;

		VARATT_EXTERNAL_GET_POINTER(pointer, value);
		if (!VARATT_EXTERNAL_IS_COMPRESSED(pointer))
			return fetch_uncompressed(cx, &pointer, memory);
	}

	MemoryContext before = MemoryContextSwitchTo(memory);

	value = pg_detoast_datum_copy(value);
	MemoryContextSwitchTo(before);
	return value;
}

Tensor
tensor_of_datum(Context *cx, Datum datum)
{
	struct varlena *value = flat_value(cx, datum, CurrentMemoryContext);
	Tensor tensor;

	if (PointerGetDatum(value) != datum)
		context_hold(cx, value);
	lookahead_note(value);
	CHECK(tensor_open(cx, value, VARSIZE(value), &tensor));
	return tensor;
}

Tensor
header_of_datum(Context *cx, Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	Tensor tensor;

	if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
	{
		value = detoast_attr_slice(value, 0, HEADER_BYTES(MAX_RANK) - VARHDRSZ);
		context_hold(cx, value);

		bool is_whole = VARSIZE(value) < HEADER_BYTES(MAX_RANK);

		CHECK(tensor_open(cx, value, is_whole ? VARSIZE(value) : toast_raw_datum_size(datum),
						  &tensor));
	}
	else
		tensor = tensor_of_datum(cx, datum);
	tensor.data = NULL;
	tensor.stored = NULL;
	return tensor;
}

Datum
tensor_datum(Context *cx, const Tensor *tensor)
{
	StoredHeader *stored = tensor->stored;

	if (stored == NULL)
	{
		Tensor copy;

		CHECK(tensor_from_data(cx, tensor->dtype, &tensor->shape, tensor->data, &copy));
		stored = copy.stored;
	}
	/* An argument that is handed back has its size, and may lie in a shared buffer. */
	if (stored->size_word == 0)
		SET_VARSIZE(stored, HEADER_BYTES(tensor->shape.rank) + tensor_bytes(tensor));
	context_keep(cx, stored);
	return PointerGetDatum(stored);
}

void *
allocate_result(Context *cx, size_t bytes)
{
	void *block = context_allocate_in(cx, NULL, bytes);

	CHECK(block != NULL);
	return block;
}

Datum
varlena_result(Context *cx, const char *head, size_t head_size, const void *body, size_t body_size)
{
	size_t size = VARHDRSZ + head_size + body_size;
	struct varlena *value = allocate_result(cx, size);

	SET_VARSIZE(value, size);
	memcpy(VARDATA(value), head, head_size);
	CHECK(context_copy(cx, VARDATA(value) + head_size, body, body_size));
	return end_call(cx, PointerGetDatum(value));
}
