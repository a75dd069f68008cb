/* Making the call sites of the functions that evaluate graphs. Each checks what it is given. */
#pragma once

#include "pg/functions/site.h"

/* For a function whose arguments are those of one operator. */
CallSite *site_of_operator(Context *cx, FunctionCallInfo fcinfo, const Operator *op);

/* For tensor_fused(). */
CallSite *site_of_program(Context *cx, FunctionCallInfo fcinfo, const text *program,
						  MemoryContext memory);
