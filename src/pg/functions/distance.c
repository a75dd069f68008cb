/* Distances and similarities. */
#include "pg/arguments.h"
#include "pg/metric.h"
#include "pg/storage/operand_cache.h"

#include "core/ops/distance/distance.h"
#include "core/ops/distance/maxsim.h"
#include "core/ops/distance/pairwise.h"

/* A call site with two tensor arguments, either of which may be the same for every row. */
typedef struct PairSite
{
	Operand operands[2];
	KnownQuery known;
	OperandSource sources[2];
} PairSite;

static inline PairSite *
fetch_pair(Context *cx, FunctionCallInfo fcinfo)
{
	FmgrInfo *function = fcinfo->flinfo;
	PairSite *site = function->fn_extra;

	if (unlikely(site == NULL))
	{
		site = MemoryContextAllocZero(function->fn_mcxt, sizeof(PairSite));
		for (int n = 0; n < 2; n++)
			operand_source_start(&site->sources[n], argument_expression(fcinfo, n),
								 function->fn_mcxt);
		function->fn_extra = site;
	}
	/* A literal that has been opened where it lies stays open. */
	for (int n = 0; n < 2; n++)
		if (!site->sources[n].is_literal ||
			PointerGetDatum(site->operands[n].tensor.stored) != PG_GETARG_DATUM(n))
			operand_fetch(cx, &site->sources[n], PG_GETARG_DATUM(n), &site->operands[n]);
	return site;
}

static float8
distance_of_arguments(FunctionCallInfo fcinfo, Metric metric)
{
	BEGIN_CALL(cx);
	PairSite *site = fetch_pair(cx, fcinfo);
	float8 distance = 0;

	CHECK(distance_between(cx, metric, &site->operands[0], &site->operands[1], &site->known,
						   &distance));
	(void) end_call(cx, 0);
	return distance;
}

ENTRY_POINT(tensor_l2_distance)
{
	PG_RETURN_FLOAT8(distance_of_arguments(fcinfo, METRIC_L2));
}

ENTRY_POINT(tensor_l1_distance)
{
	PG_RETURN_FLOAT8(distance_of_arguments(fcinfo, METRIC_L1));
}

ENTRY_POINT(tensor_cosine_distance)
{
	PG_RETURN_FLOAT8(distance_of_arguments(fcinfo, METRIC_COSINE));
}

ENTRY_POINT(tensor_inner_product)
{
	PG_RETURN_FLOAT8(distance_of_arguments(fcinfo, METRIC_INNER));
}

ENTRY_POINT(tensor_hamming_distance)
{
	PG_RETURN_FLOAT8(distance_of_arguments(fcinfo, METRIC_HAMMING));
}

ENTRY_POINT(tensor_negative_inner_product)
{
	PG_RETURN_FLOAT8(as_distance(METRIC_INNER, distance_of_arguments(fcinfo, METRIC_INNER)));
}

ENTRY_POINT(tensor_pairwise_distance)
{
	BEGIN_CALL(cx);
	Metric metric = metric_arg(cx, fcinfo, 2, METRIC_L2);
	const Operand *pair = fetch_pair(cx, fcinfo)->operands;
	Tensor result;

	CHECK(distance_pairwise(cx, metric, &pair[0].tensor, &pair[1].tensor, &result));
	return tensor_result(cx, &result);
}

ENTRY_POINT(tensor_maxsim)
{
	BEGIN_CALL(cx);
	Metric metric = metric_arg(cx, fcinfo, 2, METRIC_INNER);
	const Operand *pair = fetch_pair(cx, fcinfo)->operands;
	float8 score = 0;

	CHECK(distance_maxsim(cx, metric, &pair[0].tensor, &pair[1].tensor, &score));
	return end_call(cx, Float8GetDatum(score));
}
