/* An entry point, tensor_form_NAME, for each operator. */
#include "pg/functions/fused.h"

#include "generated/operator_list.h"

CallSite *
site_of_operator(Context *cx, FunctionCallInfo fcinfo, const Operator *op)
{
	Graph graph = graph_start(NULL);

	CHECK(graph_of_call(cx, &graph, op, PG_NARGS()));

	CallSite *site = site_create(cx, fcinfo, &graph, 0, fcinfo->flinfo->fn_mcxt);

	graph_release(cx->host, &graph);
	return site;
}

static __attribute__((noinline)) Datum
call_operator(FunctionCallInfo fcinfo, const Operator *op)
{
	BEGIN_CALL(cx);
	CallSite *site = fcinfo->flinfo->fn_extra;

	if (unlikely(site == NULL))
		site = fcinfo->flinfo->fn_extra = site_of_operator(cx, fcinfo, op);
	return site_call(cx, site, fcinfo);
}

#define OPERATOR_ENTRY_POINT(name)                      \
	extern OPERATOR(name);                              \
	ENTRY_POINT(tensor_form_##name)                     \
	{                                                   \
		return call_operator(fcinfo, &operator_##name); \
	}
FOR_OPERATORS(OPERATOR_ENTRY_POINT)
