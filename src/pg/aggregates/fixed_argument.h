/* Proving from the plan that an aggregate's argument is the same for every row. */
#pragma once

#include "pg/call.h"

/* For argument `n` of a transition function. Rows in which it is NULL do not count. */
bool is_fixed_argument(FunctionCallInfo fcinfo, int n);
