/* What other element-wise operators share with those of the operation table. */
#pragma once

#include "core/executor/compile.h"

/* Computes `operation` on the call's first arguments, promoted to `promoted` by its rule. */
Slot compile_promoted(Compiler *compiler, const Call *call, Operation operation, DType promoted,
					  DType result);
