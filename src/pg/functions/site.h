/* A call site that evaluates a graph on SQL arguments. */
#pragma once

#include "pg/storage/operand_cache.h"
#include "pg/storage/partial.h"

#include "core/executor/expression.h"

#include "access/transam.h"
#include "catalog/pg_type.h"

/* How a datum becomes an operand. Its SQL type and its uses in the graph decide that. */
typedef enum Reading
{
	READING_REFUSED,
	READING_TENSOR,
	READING_HEADER,
	READING_PART,
	READING_ARRAY,
	READING_TENSOR_TEXT,
	READING_TEXT,
	READING_NUMBER,
	READING_INTEGER,
	READING_DTYPE,
	READING_LIST
} Reading;

typedef struct SiteInput
{
	Oid type;
	Reading reading;
	bool is_by_value;
	bool is_literal;
	OperandSource source;
	PartialTensor partial;
	/* For a text option: a copy of its last value, and how many values it has had. */
	text *last_text;
	int64 text_count;
} SiteInput;

typedef struct CallSite
{
	Expression *expression;
	MemoryContext memory;
	Oid result_type;
	/* The argument that is input $1. */
	int first_argument;
	SiteInput inputs[FLEXIBLE_ARRAY_MEMBER];
} CallSite;

/* Checks that the arguments have types that the graph can take. The site lives in `memory`. */
CallSite *site_create(Context *cx, FunctionCallInfo fcinfo, const Graph *graph, int first_argument,
					  MemoryContext memory);

/* Sets the operand of one input. A NULL makes it absent. */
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
