/* Returning rows: a set of them, or one. No column may be NULL. */
#pragma once

#include "pg/call.h"

typedef struct RowSource
{
	/* Reads the arguments and returns a state. What it allocates lasts until the set ends. */
	void *(*start)(Context *cx, FunctionCallInfo fcinfo);
	/* Sets the next row's columns, or returns false. What it allocates lasts for that row. */
	bool (*next)(Context *cx, void *state, Datum *columns);
} RowSource;

/* The whole body of a set-returning function with OUT parameters. */
Datum return_rows(FunctionCallInfo fcinfo, RowSource source);

/* For a function with OUT parameters that returns one row. */
Datum row_datum(FunctionCallInfo fcinfo, Datum *values);
