/*
 * Operators that take a SQL array of numbers on one side of a tensor.
 *
 * They are declared on anyarray. One on integer[] would be a better match for '{1}' = ARRAY[1] than
 * PostgreSQL's own operator.
 */
#include "pg/type/array_operators.h"

#include "pg/arguments.h"
#include "pg/catalog.h"
#include "pg/type/casts_in.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#define ARRAY_OPERATORS(X)           \
	X(eq, "=")                       \
	X(ne, "<>")                      \
	X(add, "+")                      \
	X(subtract, "-")                 \
	X(multiply, "*")                 \
	X(divide, "/")                   \
	X(l2_distance, "<->")            \
	X(l1_distance, "<+>")            \
	X(cosine_distance, "<=>")        \
	X(negative_inner_product, "<#>") \
	X(hamming_distance, "<~>")

#define ROW(name, spelling) {"tensor_array_" #name, spelling},
static const struct
{
	const char *symbol;
	const char *spelling;
} array_operators[] = {ARRAY_OPERATORS(ROW)};

Oid
operator_on_tensors(Oid function, Oid tensor_type)
{
	const char *symbol = function_symbol(function);

	for (size_t i = 0; i < COUNT_OF(array_operators); i++)
	{
		if (strcmp(symbol, array_operators[i].symbol) != 0)
			continue;

		const char *spelling = array_operators[i].spelling;
		Oid found = GetSysCacheOid4(OPERNAMENSP, Anum_pg_operator_oid, CStringGetDatum(spelling),
									ObjectIdGetDatum(tensor_type), ObjectIdGetDatum(tensor_type),
									ObjectIdGetDatum(get_func_namespace(function)));

		if (!OidIsValid(found))
			elog(ERROR, "the operator %s on tensors is missing", spelling);
		return found;
	}
	return InvalidOid;
}

Node *
cast_to_tensor(Node *value, Oid tensor_type)
{
	if (getBaseType(exprType(value)) != tensor_type)
		check_array_of_numbers(exprType(value));
	return coerce_to_target_type(NULL, value, exprType(value), tensor_type, -1, COERCION_ASSIGNMENT,
								 COERCE_EXPLICIT_CAST, -1);
}

Node *
simplify_array_operator(const FuncExpr *call)
{
	List *args = list_copy(call->args);
	int side = type_is_array_domain(exprType(linitial(args))) ? 0 : 1;
	Oid tensor_type = getBaseType(exprType(list_nth(args, 1 - side)));
	Oid opno = operator_on_tensors(call->funcid, tensor_type);

	if (!OidIsValid(opno))
		return NULL;

	Node *array = list_nth(args, side);
	Node *cast = cast_to_tensor(array, tensor_type);

	/* The planner does not simplify what we return. */
	lfirst(list_nth_cell(args, side)) =
		IsA(array, Const) ? eval_const_expressions(NULL, cast) : cast;

	OpExpr *result = (OpExpr *) make_opclause(opno, call->funcresulttype, false, linitial(args),
											  lsecond(args), InvalidOid, InvalidOid);

	set_opfuncid(result);
	return (Node *) result;
}

ENTRY_POINT(tensor_array_support)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);

	PG_RETURN_POINTER(IsA(request, SupportRequestSimplify)
						  ? simplify_array_operator(((SupportRequestSimplify *) request)->fcall)
						  : NULL);
}

typedef struct ArrayCall
{
	int array_side;
	FmgrInfo on_tensors;
} ArrayCall;

/* For the calls that are not simplified: those on constants, and those in forms such as NULLIF. */
static Datum
call_on_cast(FunctionCallInfo fcinfo)
{
	BEGIN_CALL(cx);
	FmgrInfo *function = fcinfo->flinfo;
	ArrayCall *call = function->fn_extra;

	if (call == NULL)
	{
		Oid *types = NULL;
		int count = 0;

		get_func_signature(function->fn_oid, &types, &count);
		call = MemoryContextAlloc(function->fn_mcxt, sizeof(ArrayCall));
		call->array_side = types[0] == ANYARRAYOID ? 0 : 1;
		check_array_of_numbers(get_fn_expr_argtype(function, call->array_side));
		fmgr_info_cxt(
			get_opcode(operator_on_tensors(function->fn_oid, types[1 - call->array_side])),
			&call->on_tensors, function->fn_mcxt);
		function->fn_extra = call;
	}

	Datum args[] = {PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)};
	Tensor cast = tensor_of_array(cx, args[call->array_side]);

	args[call->array_side] = tensor_result(cx, &cast);
	return FunctionCall2(&call->on_tensors, args[0], args[1]);
}

#define DEFINE(name, spelling)       \
	ENTRY_POINT(tensor_array_##name) \
	{                                \
		return call_on_cast(fcinfo); \
	}
ARRAY_OPERATORS(DEFINE)
