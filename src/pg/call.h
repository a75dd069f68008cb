/*
 * What every entry point needs: a Context for the core, its errors raised, and its result.
 * tensor_arg() and the other ways to read a tensor are in pg/storage/fetch.h.
 *
 *	BEGIN_CALL(cx);
 *	Tensor source = tensor_arg(cx, fcinfo, 0);
 *	CHECK(core_function(cx, &source, &result));
 *	return tensor_result(cx, &result);
 */
#pragma once

#include "postgres.h"

#include "fmgr.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "core/base/number.h"
#include "core/base/tensor.h"

/* It has no GPU; see gpu_host(). */
extern Host backend_host;

#define ENTRY_POINT(name)                            \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS); \
	PG_FUNCTION_INFO_V1(name);                       \
	Datum name(PG_FUNCTION_ARGS)

#define BEGIN_CALL_ON(cx, host) \
	Context cx##_storage;       \
	Context *const cx = (context_start(&cx##_storage, host), &cx##_storage)
#define BEGIN_CALL(cx) BEGIN_CALL_ON(cx, &backend_host)

/* Raises the error of the Context `cx` if the call is false. */
#define CHECK(call)            \
	do                         \
	{                          \
		if (unlikely(!(call))) \
			raise_error(cx);   \
	} while (0)

__attribute__((noreturn, cold)) void raise_error(Context *cx);
/* For input functions: returns if the caller asked to be told of errors rather than to get them. */
Datum report_error(Context *cx, FunctionCallInfo fcinfo);

/* Releases what the call holds, and gives `result`. */
static inline Datum
end_call(Context *cx, Datum result)
{
	context_release(cx, 0);
	return result;
}

/* The tensor as a datum that outlives the call, copied only if it is not in stored form. */
Datum tensor_datum(Context *cx, const Tensor *tensor);

static inline Datum
tensor_result(Context *cx, const Tensor *tensor)
{
	return end_call(cx, tensor_datum(cx, tensor));
}

/* As palloc(), but a large block gets huge pages, which are quicker to fill and to free. */
void *allocate_result(Context *cx, size_t bytes);
/* With room for `size` bytes after its length word. */
bytea *new_bytea(Context *cx, size_t size);
/* Ends the call with a bytea or a text of two pieces, copied so that it can be canceled. */
Datum varlena_result(Context *cx, const char *head, size_t head_size, const void *body,
					 size_t body_size);
