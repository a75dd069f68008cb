/*
 * Makes one allocation of the extensions fail. They are linked with --wrap for each of the server's
 * functions below, so their calls come here and the server's own do not.
 */
#include "postgres.h"

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "nodes/pg_list.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include <limits.h>

PG_MODULE_MAGIC;

static int countdown;

void _PG_init(void);

/* A setting, because planning a query that read the countdown would move it. */
void
_PG_init(void)
{
	DefineCustomIntVariable("test.allocations_to_failure",
							"Counts down to the allocation that fails. 0 fails none.", NULL,
							&countdown, 0, 0, INT_MAX, PGC_USERSET, 0, NULL, NULL, NULL);
}

static bool
must_fail(void)
{
	return countdown > 0 && --countdown == 0;
}

static void
raise_if_due(void)
{
	if (must_fail())
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
}

/* The name in the source is not __wrap_NAME, which C reserves. */
#define WRAPPER(result, name, parameters)                                  \
	PGDLLEXPORT result failing_##name parameters __asm__("__wrap_" #name); \
	result failing_##name parameters

#define WRAP(result, name, parameters, arguments) \
	WRAPPER(result, name, parameters)             \
	{                                             \
		raise_if_due();                           \
		return name arguments;                    \
	}

/* clang-format off */
WRAP(void *, palloc, (Size size), (size))
WRAP(void *, palloc0, (Size size), (size))
WRAP(char *, pstrdup, (const char *text), (text))
WRAP(char *, pnstrdup, (const char *text, Size size), (text, size))
WRAP(void *, MemoryContextAlloc, (MemoryContext memory, Size size), (memory, size))
WRAP(void *, MemoryContextAllocZero, (MemoryContext memory, Size size), (memory, size))
WRAP(MemoryContext, AllocSetContextCreateInternal,
	 (MemoryContext parent, const char *name, Size least, Size first, Size most),
	 (parent, name, least, first, most))
WRAP(Datum, datumCopy, (Datum value, bool by_value, int size), (value, by_value, size))
WRAP(List *, lappend, (List *list, void *item), (list, item))
WRAP(text *, cstring_to_text_with_len, (const char *string, int size), (string, size))
WRAP(struct varlena *, pg_detoast_datum, (struct varlena *value), (value))
WRAP(struct varlena *, pg_detoast_datum_packed, (struct varlena *value), (value))
/* clang-format on */

WRAPPER(void, initStringInfo, (StringInfo buffer))
{
	raise_if_due();
	initStringInfo(buffer);
}

WRAPPER(void *, MemoryContextAllocExtended, (MemoryContext memory, Size size, int flags))
{
	if ((flags & MCXT_ALLOC_NO_OOM) == 0)
		raise_if_due();
	else if (must_fail())
		return NULL;
	return MemoryContextAllocExtended(memory, size, flags);
}
