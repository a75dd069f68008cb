/* Raising the core's errors as PostgreSQL errors. */
#include "pg/call.h"

#include "pg/interrupts.h"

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
	if (cx->error.status == STATUS_INTERRUPTED || interrupts_stop_call())
		interrupts_raise();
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
