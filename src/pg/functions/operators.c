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

#define OPERATOR_SYMBOL(symbol, name)                   \
	ENTRY_POINT(symbol)                                 \
	{                                                   \
		return call_operator(fcinfo, &operator_##name); \
	}

#define OPERATOR_ENTRY_POINT(name) \
	extern OPERATOR(name);         \
	OPERATOR_SYMBOL(tensor_form_##name, name)
FOR_OPERATORS(OPERATOR_ENTRY_POINT)

/* A database has these symbols of release 0.1.0 in its catalog until ALTER EXTENSION UPDATE. */
#define RELEASED(name) OPERATOR_SYMBOL(tensor_##name, name)
#define RELEASED_REDUCTION(name) RELEASED(name) RELEASED(name##_along)
#define RELEASED_ALONG_AXIS(name) OPERATOR_SYMBOL(tensor_lanes_##name, name)

RELEASED(allclose)
RELEASED(broadcast_to)
RELEASED(bucketize)
RELEASED(compress)
RELEASED(concat)
RELEASED(diag)
RELEASED(expand_dims)
RELEASED(flatten)
RELEASED(flip)
RELEASED(histogram)
RELEASED(one_hot)
RELEASED(pad)
RELEASED(reduce_quantile)
RELEASED(reduce_to_1d)
RELEASED(reshape)
RELEASED(reshape_like)
RELEASED(roll)
RELEASED(slice)
RELEASED(sliding_window)
RELEASED(squeeze)
RELEASED(take)
RELEASED(take_along_axis)
RELEASED(tile)
RELEASED_REDUCTION(argmax)
RELEASED_REDUCTION(argmin)
RELEASED_REDUCTION(count_nonzero)
RELEASED_REDUCTION(norm)
RELEASED_REDUCTION(reduce_all)
RELEASED_REDUCTION(reduce_any)
RELEASED_REDUCTION(reduce_logsumexp)
RELEASED_REDUCTION(reduce_max)
RELEASED_REDUCTION(reduce_mean)
RELEASED_REDUCTION(reduce_median)
RELEASED_REDUCTION(reduce_min)
RELEASED_REDUCTION(reduce_prod)
RELEASED_REDUCTION(reduce_std)
RELEASED_REDUCTION(reduce_sum)
RELEASED_REDUCTION(reduce_var)
RELEASED_ALONG_AXIS(argsort)
RELEASED_ALONG_AXIS(cumprod)
RELEASED_ALONG_AXIS(cumsum)
RELEASED_ALONG_AXIS(diff)
RELEASED_ALONG_AXIS(l2_normalize)
RELEASED_ALONG_AXIS(layer_norm)
RELEASED_ALONG_AXIS(log_softmax)
RELEASED_ALONG_AXIS(softmax)
RELEASED_ALONG_AXIS(sort)
