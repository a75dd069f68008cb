/* Finding the batch form of a SQL function. */
#pragma once

#include "pg/batch/function.h"

/* NULL if the function has none. */
BatchFunction *batch_function_of(Oid function);
