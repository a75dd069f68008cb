/* Operators that take a SQL array of numbers on one side of a tensor. */
#pragma once

#include "postgres.h"

#include "nodes/primnodes.h"

/* The operator on two tensors that this function stands for; InvalidOid if it takes no array. */
Oid operator_on_tensors(Oid function, Oid tensor_type);
/* An array that is not of numbers is an error. */
Node *cast_to_tensor(Node *value, Oid tensor_type);
/* That operator on the array's cast, or NULL if the function takes no array. */
Node *simplify_array_operator(const FuncExpr *call);
