/* The table of element-wise operations, as data. */
#pragma once

#include "scalar/operations.h"

typedef struct OperationInfo
{
	const char *name;
	int arity;
	Rule rule;
	int cost;
} OperationInfo;

extern const OperationInfo operation_info[OPERATION_COUNT];
