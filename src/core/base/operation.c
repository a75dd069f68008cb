/* The table of element-wise operations, as data. */
#include "core/base/operation.h"

#define ROW(name, arity, rule, dtypes, cost, ...) {#name, arity, RULE_##rule, cost},
const OperationInfo operation_info[OPERATION_COUNT] = {OPERATION_TABLE(ROW)};
