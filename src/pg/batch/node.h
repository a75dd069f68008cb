/*
 * The plan node that evaluates calls on a batch of rows, and hands the rows on in order.
 *
 * Its scan tuple, custom_scan_tlist, has three runs of columns:
 *
 *	copied		Vars of the child's output
 *	computed	arguments of the calls that are expressions of the copied columns
 *	calls		calls whose arguments are earlier columns, or are the same for every row
 *
 * Its quals and its target list read that tuple. The first quals read only copied columns, and are
 * applied before the calls.
 */
#pragma once

#include "postgres.h"

#include "nodes/extensible.h"

/* The items of custom_private, a list of integers. */
typedef enum BatchField
{
	BATCH_COPIED_COLUMNS,
	BATCH_COMPUTED_COLUMNS,
	BATCH_EARLY_QUALS,
	/* Whether a computed column or an early qual can raise an error. */
	BATCH_MAY_FAIL
} BatchField;

extern const CustomScanMethods batch_scan_methods;
