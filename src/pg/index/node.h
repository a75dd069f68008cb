/*
 * The plan node that searches a tensor_flat index. It scans a table, whose row its quals and target
 * list read as any scan's do.
 */
#pragma once

#include "postgres.h"

#include "nodes/extensible.h"

/* The items of custom_exprs. */
typedef enum SearchExpression
{
	SEARCH_DISTANCE,
	/* The distance's two arguments. */
	SEARCH_KEY,
	SEARCH_QUERY,
	/* The query's LIMIT and OFFSET, or NULL constants. They affect only speed. */
	SEARCH_LIMIT,
	SEARCH_OFFSET
} SearchExpression;

/* The items of custom_private: a list of two OIDs, an integer, and two floats. */
typedef enum SearchField
{
	SEARCH_INDEX_AND_FUNCTION,
	SEARCH_METRIC,
	SEARCH_WANTED_ROWS,
	SEARCH_SELECTIVITY
} SearchField;

extern const CustomScanMethods search_scan_methods;
