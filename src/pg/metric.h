/* The argument that names a metric. */
#pragma once

#include "pg/call.h"

#include "core/ops/distance/pairwise.h"

static inline Metric
metric_arg(Context *cx, FunctionCallInfo fcinfo, int n, Metric if_absent)
{
	Metric metric = if_absent;

	if (n < PG_NARGS())
	{
		text *name = PG_GETARG_TEXT_PP(n);

		CHECK(metric_parse(cx, VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name), &metric));
	}
	return metric;
}
