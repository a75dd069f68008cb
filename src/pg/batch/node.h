/*
 * The plan node that evaluates calls on a batch of rows, and hands the rows on in order.
 *
 * Its scan tuple, custom_scan_tlist, starts with the copied columns, which are Vars of the child's
 * output. Derived columns follow, and each reads only the columns before it. One is either a call,
 * whose arguments are columns or are the same for every row, or an expression that a call needs.
 * The node's quals and target list read that tuple.
 */
#pragma once

#include "postgres.h"

#include "nodes/extensible.h"

/* The items of custom_private. */
typedef enum BatchField
{
	/* Integers */
	BATCH_COPIED_COUNT,
	BATCH_RUN_COUNT,
	BATCH_FLAGS,
	/* Lists of integers: the derived columns that are calls, counted from 0; and node ids. */
	BATCH_CALLS,
	BATCH_STOPPERS
} BatchField;

typedef enum BatchFlag
{
	/* Derived columns are NULL in a row that no batch computed. The parent computes those. */
	BATCH_LEAVES_NULLS = 1,
	/* The nearest LIMIT would bound a sort below, if this node were not in between. */
	BATCH_BOUNDS_SORT = 2,
	/* WHERE CURRENT OF would look for the scan below, and finds this node in its place. */
	BATCH_SHOWS_POSITION = 4
} BatchFlag;

extern const CustomScanMethods batch_scan_methods;
