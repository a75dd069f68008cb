/*
 * Our functions in this database's catalog, and who may call them.
 *
 * A function is known by its link symbol. Only a superuser can create a C function, so the symbol
 * can be trusted, and no name is looked up on the search path.
 */
#pragma once

#include "pg/call.h"

#include "core/graph/operator.h"

#include "nodes/pg_list.h"

void catalog_install(void);

/* The link symbol of a C function that was not built into the server; otherwise "". */
const char *function_symbol(Oid function);

bool is_tensor_type(Oid type);

/* Whether SQL passes the operator's variadic arguments as one array. */
static inline bool
operator_takes_array(const Operator *op)
{
	return op->parameters[0].if_null == NULL_IS_ERROR;
}

/* The operator that a function evaluates, or NULL. */
const Operator *operator_of_function(Oid function);
/* The OIDs of the functions that evaluate an operator. The list lasts until the next lookup. */
List *overloads_of(const Operator *op);

/*
 * A program names operators, not overloads. So it may use an operator only for a role that can
 * execute all of its overloads. The planner fuses only what every role can.
 */
bool operator_is_public(const Operator *op);
void check_operator_privilege(const Operator *op);

/* These give InvalidOid if the function is missing, or if not every role may call it. */
Oid public_fused_function(void);
Oid public_cast_to_number(Oid type);
