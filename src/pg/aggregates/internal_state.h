/* For the aggregates whose state is of type internal, and lives in memory of their own. */
#pragma once

#include "pg/arguments.h"

static inline MemoryContext
aggregate_memory(FunctionCallInfo fcinfo)
{
	MemoryContext memory = NULL;

	if (AggCheckCallContext(fcinfo, &memory) == 0)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("this function can be called only by its aggregate")));
	return memory;
}

/* The first argument, made if it is NULL. A state begins with its pool. */
static inline void *
own_state(FunctionCallInfo fcinfo, size_t size)
{
	MemoryContext memory = aggregate_memory(fcinfo);
	void **state =
		PG_ARGISNULL(0) ? MemoryContextAllocZero(memory, size) : (void *) PG_GETARG_POINTER(0);

	*state = memory;
	return state;
}

/* For a NULL row, or the NULL state of a worker that saw no rows. */
static inline Datum
unchanged_state(FunctionCallInfo fcinfo)
{
	(void) aggregate_memory(fcinfo);
	return unchanged_first_argument(fcinfo);
}
