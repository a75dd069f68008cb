/* Storing a tensor under a column's type modifier. */
#pragma once

#include "pg/call.h"

/* Checks the shape and converts the dtype, in place of `tensor`. */
bool apply_typmod(Context *cx, int32 typmod, CastMode mode, Tensor *tensor);
