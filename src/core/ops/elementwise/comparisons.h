/* Element-wise comparisons that stay exact where no dtype holds both operands. */
#pragma once

#include "core/executor/compile.h"

/* Whether the promoted dtype would misrepresent the present value of a weak operand. */
bool comparison_is_exceptional(const Kernels *kernels, const Call *call);

/* The dtype to compare in: `promoted`, or in the exceptional case one that holds both operands. */
DType comparison_dtype(const Compiler *compiler, const Call *call, DType promoted);

/* False if comparing in `dtype` is exact, and so needs no steps of its own. */
bool compile_exact_comparison(Compiler *compiler, const Call *call, DType dtype, Slot *result);
