/* Turning element-wise calls into a pass, and what an operator's `compile` can add to one. */
#pragma once

#include "core/executor/plan.h"
#include "core/pass/runner.h"

/* The pass that computes `root`, from the calls that are placed in it. */
bool compile_pass(Context *cx, const Expression *expression, int root, Runner **runner);

/* The most loads and steps that one call may add. */
#define CALL_LOADS 8
#define CALL_STEPS 16

typedef struct Compiler Compiler;

/*
 * An argument of the present call, converted to `via` in the given way and then exactly to `dtype`.
 */
Slot compile_argument(Compiler *compiler, int index, DType via, DType dtype, CastMode mode);
Slot compile_argument_as_it_is(Compiler *compiler, int index);

Slot compile_constant(Compiler *compiler, DType dtype, f64 value);
/* An operation that is computed in `dtype`. */
Slot compile_operation(Compiler *compiler, Operation operation, DType dtype, DType result,
					   const Slot in[MAX_ARITY]);
Slot compile_cast(Compiler *compiler, Slot from, DType to, CastMode mode);
/* As compile_cast(), but a finite value that is too large for a float becomes its largest. */
Slot compile_saturating_cast(Compiler *compiler, Slot from, DType to, CastMode mode);

/* What the operator's is_exceptional() says of the present call. */
bool compiling_exception(const Compiler *compiler);
const Kernels *compiler_kernels(const Compiler *compiler);
