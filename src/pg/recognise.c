/* Seeing a call of a function and the use of a SQL operator alike. */
#include "pg/recognise.h"

Oid
function_of(const Node *node)
{
	if (IsA(node, FuncExpr))
		return ((const FuncExpr *) node)->funcid;
	return IsA(node, OpExpr) ? ((const OpExpr *) node)->opfuncid : InvalidOid;
}

List *
arguments_of(const Node *call)
{
	if (IsA(call, FuncExpr))
		return ((const FuncExpr *) call)->args;
	return IsA(call, OpExpr) ? ((const OpExpr *) call)->args : NIL;
}
