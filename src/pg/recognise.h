/* Seeing a call of a function and the use of a SQL operator alike. */
#pragma once

#include "postgres.h"

#include "nodes/primnodes.h"

/* InvalidOid and NIL if the node is not a call. */
Oid function_of(const Node *node);
List *arguments_of(const Node *call);
