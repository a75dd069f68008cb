/* Returning a set of rows, all made in one call. */
#pragma once

#include "pg/call.h"

#include "funcapi.h"

/* Rows go to a tuplestore, which spills to disk past work_mem. The function then returns 0. */
ReturnSetInfo *rows_start(FunctionCallInfo fcinfo);
/* None of the values may be NULL. They are copied. */
void rows_add(ReturnSetInfo *rows, Datum *values);

/* For a function with OUT parameters that returns one row. */
Datum row_datum(FunctionCallInfo fcinfo, Datum *values);
