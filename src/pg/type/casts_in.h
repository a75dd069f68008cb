/* Tensors from SQL arrays and numbers, for functions that take either. */
#pragma once

#include "pg/call.h"

/* An array of booleans or of any number type, without NULLs. */
Tensor tensor_of_array(Context *cx, Datum datum);
/* A boolean or a number of any type, as a tensor of rank 0. */
Tensor tensor_of_number(Context *cx, Datum datum, Oid type);
/* A value of type text that spells a tensor. */
Tensor tensor_of_text(Context *cx, Datum datum);

/* Raises an error unless the type is an array of numbers or booleans. */
void check_array_of_numbers(Oid type);
/* Converts such an array as an assignment to that dtype does. */
bool assign_array(Context *cx, Datum datum, DType dtype, Tensor *result);
