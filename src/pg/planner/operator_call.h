/* Seeing a node of an expression as a call of an operator. */
#pragma once

#include "pg/call.h"

#include "core/graph/graph.h"

#include "nodes/primnodes.h"

typedef struct OperatorCall
{
	const Operator *op;
	/* An expression for each argument, or NULL for one that is left out. */
	List *arguments;
	/*
	 * Whether SQL would put the arguments into an array, or the results into a row, which a graph
	 * has no need to.
	 */
	bool saves_copy;
} OperatorCall;

/* False if the node is no such call, or if not every role may make it. */
bool recognise_operator_call(Node *node, OperatorCall *call);

/* False unless the argument is absent, or is a valid literal for an option. */
bool recognise_attribute(const Node *argument, const Parameter *parameter, Attribute *attribute);

/* The expression under any casts that change nothing about a tensor or a number operand. */
Node *strip_neutral_casts(Node *node);
