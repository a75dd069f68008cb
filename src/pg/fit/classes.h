/* The distinct labels of one group of fit_logistic. */
#pragma once

#include "pg/fit/options.h"
#include "pg/fit/site.h"

#include "core/fit/logistic.h"

typedef struct SeenClass
{
	Datum label;
	/* The classes are numbered as they appear, since their order is known only at the end. */
	i32 number;
	i64 rows;
} SeenClass;

/* It starts as zeros. */
typedef struct ClassTable
{
	struct LabelType *type;
	/* In the labels' order. */
	SeenClass *classes;
	int count;
} ClassTable;

/* Counts the label that is argument `n` of a transition function, and gives its class's number. */
i32 count_class(FunctionCallInfo fcinfo, int n, ClassTable *table, MemoryContext memory);

/* Raises an error unless there are two or more. The arrays are in the current memory context. */
Classes describe_classes(const ClassTable *table, const FitOptions *options);
