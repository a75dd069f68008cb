/* An entry point, tensor_form_NAME, for each function that a program can call; and allclose(). */
#include "pg/arguments.h"
#include "pg/functions/site.h"

#include "utils/lsyscache.h"

static __attribute__((noinline)) Site *
start_site(Context *cx, FunctionCallInfo fcinfo, int form, Oid tensor_type)
{
	Program program;

	CHECK(program_of_form(cx, &program, form, PG_NARGS()));
	fcinfo->flinfo->fn_extra =
		site_create(cx, fcinfo, &program, 0, tensor_type, fcinfo->flinfo->fn_mcxt);
	return fcinfo->flinfo->fn_extra;
}

static Datum
call_form(FunctionCallInfo fcinfo, int form)
{
	BEGIN_CALL(cx);
	Site *site = fcinfo->flinfo->fn_extra;

	if (unlikely(site == NULL))
		site = start_site(cx, fcinfo, form, get_func_rettype(fcinfo->flinfo->fn_oid));
	return site_call(cx, site, fcinfo);
}

#define FORM_ENTRY_POINT(symbol, code)  \
	ENTRY_POINT(symbol)                 \
	{                                   \
		return call_form(fcinfo, code); \
	}
#define OPERATION_ENTRY_POINT(name, ...) FORM_ENTRY_POINT(tensor_form_##name, OP_##name)
#define OTHER_ENTRY_POINT(name, ...) FORM_ENTRY_POINT(tensor_form_##name, FORM_##name)
OPERATION_TABLE(OPERATION_ENTRY_POINT)
FORM_TABLE(OTHER_ENTRY_POINT)

/* allclose(a, b, rtol, atol), where a or b may be a number */
ENTRY_POINT(tensor_allclose)
{
	BEGIN_CALL(cx);
	Site *site = fcinfo->flinfo->fn_extra;
	Stream close;
	b8 buffer[STREAM_BLOCK];
	bool all = true;

	if (site == NULL)
		site = start_site(cx, fcinfo, OP_isclose,
						  argument_type(fcinfo, is_number_type(argument_type(fcinfo, 0)) ? 1 : 0));
	site_fetch(cx, site, fcinfo);
	CHECK(expression_open(cx, site->expression, &close));
	for (size_t done = 0; all && done < close.tensor.count; done += STREAM_BLOCK)
	{
		size_t count = Min(STREAM_BLOCK, close.tensor.count - done);
		const void *block = NULL;

		CHECK(context_continue(cx) && stream_read(cx, &close, done, count, buffer, &block));
		all = memchr(block, 0, count) == NULL;
	}
	return end_call(cx, BoolGetDatum(all));
}
