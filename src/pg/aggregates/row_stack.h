/* Sending a stack of rows from a parallel worker to its leader. */
#pragma once

#include "pg/call.h"

#include "core/aggregate/row_stack.h"

/* The first `prefix` bytes are left for the caller. */
bytea *row_stack_pack(Context *cx, const RowStack *stack, size_t prefix);
/* The stack can only be read. It lasts as long as the current memory context. */
void row_stack_unpack(Context *cx, const bytea *packed, size_t prefix, RowStack *stack);
