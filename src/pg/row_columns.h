/* Finding a column of a row by its name. */
#pragma once

#include "postgres.h"

#include "access/tupdesc.h"

/* Counts from 0; -1 if there is none. Two of that name are an error. */
static inline int
column_position(TupleDesc columns, const char *name)
{
	int found = -1;

	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		if (column->attisdropped || strcmp(NameStr(column->attname), name) != 0)
			continue;
		if (found >= 0)
			ereport(ERROR, (errcode(ERRCODE_AMBIGUOUS_COLUMN),
							errmsg("the row has more than one column \"%s\"", name)));
		found = i;
	}
	return found;
}
