/* Evaluating a graph on a batch of rows. */
#pragma once

#include "pg/batch/function.h"

/* For a function that evaluates one operator. */
BatchFunction batch_operator;
/* For tensor_fused() with a literal program. */
BatchFunction batch_program;
