/* A call site that evaluates a graph on SQL arguments. */
#pragma once

#include "pg/functions/input.h"
#include "pg/gpu.h"

#include "core/executor/expression.h"

#include "access/transam.h"
#include "catalog/pg_type.h"

typedef struct CallSite
{
	Expression *expression;
	MemoryContext memory;
	Oid result_type;
	/* The argument that is input $1. */
	int first_argument;
	bool has_categories;
	bool has_gpu_mark;
	/* The inputs that are columns of numbers for tensor_features(), and then the rest, in order. */
	u16 *order;
	const u16 *order_end;
	int feature_count;
	SiteInput inputs[FLEXIBLE_ARRAY_MEMBER];
} CallSite;

/* Checks that the arguments have types that the graph can take. The site lives in `memory`. */
CallSite *site_create(Context *cx, FunctionCallInfo fcinfo, const Graph *graph, int first_argument,
					  MemoryContext memory);

/* Gives the Context the GPU, if the planner lets this call use it. */
static inline void
site_choose_host(Context *cx, const CallSite *site)
{
	if (unlikely(site->has_gpu_mark))
		cx->host = gpu_host();
}

/* Sets the operand of one input. A NULL makes it absent. Categories come before their labels. */
void site_read_input(Context *cx, CallSite *site, int index, NullableDatum argument);

/* The whole of a call: read the arguments, evaluate and return. */
Datum site_call(Context *cx, CallSite *site, FunctionCallInfo fcinfo);

/* The datum for a result that is a SQL number, whose one element is at `data`. */
static inline Datum
site_number_result(const CallSite *site, const void *data)
{
	return site->result_type == FLOAT8OID ? Float8GetDatum(*(const f64 *) data)
		   : site->result_type == BOOLOID ? BoolGetDatum(*(const b8 *) data != 0)
										  : Int32GetDatum((int32) (*(const i64 *) data));
}

static inline bool
site_returns_tensor(const CallSite *site)
{
	return site->result_type >= FirstNormalObjectId;
}
