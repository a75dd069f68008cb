/* Recognising calls of our own functions in an expression. */
#pragma once

#include "postgres.h"

#include "nodes/primnodes.h"

/* InvalidOid and NIL if the node is not a call. */
Oid function_of(const Node *node);
List *arguments_of(const Node *call);

/*
 * The link symbol of a C function of ours that anyone may call; otherwise "". Only a superuser can
 * create such a function, so the symbol can be trusted, and fusing it gets round no privilege.
 */
const char *public_symbol(Oid function);
