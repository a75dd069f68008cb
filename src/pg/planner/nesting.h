/* Telling a client's own statement from one that a function runs. */
#pragma once

#include "postgres.h"

#include "nodes/params.h"

/*
 * SPI, SQL functions and the procedural languages each add to the context of errors while they
 * analyze, plan or run a statement. A client's own has at most the one that shows its parameters.
 */
static inline bool
is_inside_function(void)
{
	for (const ErrorContextCallback *entry = error_context_stack; entry != NULL;
		 entry = entry->previous)
		if (entry->callback != ParamsErrorCallback)
			return true;
	return false;
}
