/* Finding the comparisons that round a literal or parameter, and writing the rounding into them. */
#include "pg/planner/rounding.h"

#include "pg/catalog.h"
#include "pg/planner/nesting.h"
#include "pg/recognise.h"
#include "pg/type/array_operators.h"

#include "core/formats/typmod.h"

#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

/* What OpExpr and ScalarArrayOpExpr have in common. */
typedef struct Comparison
{
	Oid *opno;
	Oid *function;
	List *args;
	int location;
	/* Whether the right side is an array of values to compare with. */
	bool is_quantified;
	/* Whether it is written before both operands, as NULLIF is. */
	bool is_prefix;
} Comparison;

static bool
is_array_equality(const char *symbol)
{
	return strcmp(symbol, "tensor_array_eq") == 0 || strcmp(symbol, "tensor_array_ne") == 0;
}

static bool
is_equality(Oid opno)
{
	const char *symbol = opno >= FirstNormalObjectId ? function_symbol(get_opcode(opno)) : "";

	return strcmp(symbol, "tensor_whole_eq") == 0 || strcmp(symbol, "tensor_whole_ne") == 0 ||
		   is_array_equality(symbol);
}

/* The operand of a cast, or NULL. */
static Node *
cast_operand(const Node *node)
{
	if (IsA(node, RelabelType))
		return (Node *) ((const RelabelType *) node)->arg;
	if (IsA(node, CoerceViaIO))
		return (Node *) ((const CoerceViaIO *) node)->arg;
	if (IsA(node, ArrayCoerceExpr))
		return (Node *) ((const ArrayCoerceExpr *) node)->arg;
	if (IsA(node, CoerceToDomain))
		return (Node *) ((const CoerceToDomain *) node)->arg;
	if (IsA(node, FuncExpr) && (((const FuncExpr *) node)->funcformat == COERCE_EXPLICIT_CAST ||
								((const FuncExpr *) node)->funcformat == COERCE_IMPLICIT_CAST))
		return linitial(((const FuncExpr *) node)->args);
	return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by check_stack_depth() */
static bool
is_literal_or_parameter(const Node *node)
{
	ListCell *cell = NULL;

	check_stack_depth();
	if (IsA(node, ArrayExpr))
	{
		foreach (cell, ((const ArrayExpr *) node)->elements)
			if (!is_literal_or_parameter(lfirst(cell)))
				return false;
		return true;
	}
	if (cast_operand(node) != NULL)
		return is_literal_or_parameter(cast_operand(node));
	return IsA(node, Const) ||
		   (IsA(node, Param) && ((const Param *) node)->paramkind == PARAM_EXTERN);
}

/* For a tensor, an array of tensors, or a domain over either. */
static DType
dtype_of_declaration(Oid type, int32 typmod)
{
	BEGIN_CALL(cx);
	Modifier modifier;

	type = getBaseTypeAndTypmod(type, &typmod);
	if (OidIsValid(get_element_type(type)))
		type = getBaseTypeAndTypmod(get_element_type(type), &typmod);
	return is_tensor_type(type) && typmod_decode(cx, typmod, &modifier) ? modifier.dtype : DT_NONE;
}

/*
 * From PostgreSQL 18, analysis puts a Var in place of an expression of GROUP BY. This gives it
 * back.
 */
static Node *
grouping_key(const Node *node, const Rounding *rounding)
{
#if PG_VERSION_NUM >= 180000
	const Var *var = (const Var *) node;

	if (IsA(node, Var) && (int) var->varlevelsup < list_length(rounding->queries))
	{
		const Query *query = list_nth(rounding->queries, (int) var->varlevelsup);

		if (!query->hasGroupRTE || var->varno > list_length(query->rtable))
			return NULL;

		const RangeTblEntry *table = rt_fetch(var->varno, query->rtable);

		if (table->rtekind == RTE_GROUP)
			return list_nth(table->groupexprs, var->varattno - 1);
	}
#endif
	return NULL;
}

static DType
declared_dtype(const Node *node, const Rounding *rounding)
{
	DType dtype = dtype_of_declaration(exprType(node), exprTypmod(node));
	ListCell *cell = NULL;

	check_stack_depth();
	if (dtype != DT_NONE)
		return dtype;
	/* A domain reaches an operator, or a subscript, relabelled as its base type. */
	if (IsA(node, RelabelType) &&
		((const RelabelType *) node)->relabelformat != COERCE_EXPLICIT_CAST)
		return declared_dtype(cast_operand(node), rounding);
	if (IsA(node, ArrayCoerceExpr) &&
		((const ArrayCoerceExpr *) node)->coerceformat != COERCE_EXPLICIT_CAST)
		return declared_dtype(cast_operand(node), rounding);
	if (grouping_key(node, rounding) != NULL)
		return declared_dtype(grouping_key(node, rounding), &(Rounding){0});
	if (IsA(node, SubscriptingRef))
		return declared_dtype((Node *) ((const SubscriptingRef *) node)->refexpr, rounding);
	if (IsA(node, CaseTestExpr) && rounding->case_operand != NULL)
		return declared_dtype(rounding->case_operand, &(Rounding){.queries = rounding->queries});
	if (!IsA(node, ArrayExpr))
		return DT_NONE;
	foreach (cell, ((const ArrayExpr *) node)->elements)
	{
		DType own = declared_dtype(lfirst(cell), rounding);

		if (foreach_current_index(cell) > 0 && own != dtype)
			return DT_NONE;
		dtype = own;
	}
	return dtype;
}

typedef struct OperandSearch
{
	int location;
	int side;
} OperandSearch;

static bool
has_column_at(Node *raw, void *context)
{
	const OperandSearch *search = context;

	if (raw == NULL)
		return false;
	if (!IsA(raw, A_Expr) || ((A_Expr *) raw)->location != search->location)
		return raw_expression_tree_walker(raw, has_column_at, context);

	Node *operand = search->side == 0 ? ((A_Expr *) raw)->lexpr : ((A_Expr *) raw)->rexpr;

	while (operand != NULL && IsA(operand, TypeCast))
		operand = ((TypeCast *) operand)->arg;
	return operand != NULL && IsA(operand, ColumnRef);
}

/*
 * The rewriter and the planner put expressions in place of columns. Such an expression keeps its
 * place in the statement's text, and one from the catalog has none.
 */
static bool
was_written_there(const Node *operand, int side, const Comparison *comparison,
				  const Rounding *rounding)
{
	int location = exprLocation(operand);

	if (rounding->scope == ROUND_WRITTEN)
		return true;
	/* An inlined function has a text of its own, so places cannot be compared. */
	if (rounding->root != NULL && rounding->root->glob->invalItems != NIL)
		return true;
	if (comparison->location >= 0 &&
		has_column_at(rounding->raw_statement, &(OperandSearch){comparison->location, side}))
		return false;
	if (location < 0)
		return comparison->location < 0 ||
			   (rounding->scope == ROUND_FOLDED && !is_tensor_type(exprType(operand)));
	return comparison->location >= 0 &&
		   (location < comparison->location) == (side == 0 && !comparison->is_prefix);
}

/* InvalidOid until the extension has been updated. */
static Oid
rounding_function(const Comparison *comparison, const char *name, Oid argument)
{
	Oid function =
		GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
						PointerGetDatum(buildoidvector((Oid[]){argument, TEXTOID}, 2)),
						ObjectIdGetDatum(get_func_namespace(get_opcode(*comparison->opno))));

	return strcmp(function_symbol(function), name) == 0 ? function : InvalidOid;
}

/* A literal is rounded at once, so that a view stores a plain constant. */
static Node *
rounded(Node *value, DType dtype, bool is_list, const Comparison *comparison, Rounding *rounding)
{
	Oid function = is_list ? rounding_function(comparison, "tensor_comparands", ANYARRAYOID)
						   : rounding_function(comparison, "tensor_comparand", ANYELEMENTOID);

	if (!OidIsValid(function))
		return value;

	Const *name = makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1,
							CStringGetTextDatum(dtype_name(dtype)), false, false);
	Node *call =
		(Node *) makeFuncExpr(function, get_func_rettype(function), list_make2(value, name),
							  InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
	Node *folded = eval_const_expressions(NULL, call);

	/* A value that needs no rounding keeps its form, which an index's expression may match. */
	if (equal(folded, value))
		return value;
	rounding->changed = true;
	return IsA(folded, Const) ? folded : call;
}

static Node *
round_operand(Node *operand, int side, DType dtype, bool is_list, const Comparison *comparison,
			  Rounding *rounding)
{
	ListCell *cell = NULL;

	check_stack_depth();
	if (is_list && IsA(operand, ArrayExpr) &&
		is_tensor_type(((ArrayExpr *) operand)->element_typeid))
	{
		foreach (cell, ((ArrayExpr *) operand)->elements)
			lfirst(cell) = round_operand(lfirst(cell), side, dtype,
										 ((ArrayExpr *) operand)->multidims, comparison, rounding);
		return operand;
	}
	if (!is_literal_or_parameter(operand) || declared_dtype(operand, rounding) != DT_NONE ||
		!was_written_there(operand, side, comparison, rounding))
		return operand;
	return rounded(operand, dtype, is_list, comparison, rounding);
}

static bool
has_parameter(Node *node, void *unused)
{
	return node != NULL && (IsA(node, Param) ? ((Param *) node)->paramkind == PARAM_EXTERN
											 : expression_tree_walker(node, has_parameter, NULL));
}

static bool
is_in_scope(const Comparison *comparison, const Rounding *rounding)
{
	const char *text = rounding->generated_text;

	if (comparison->location < 0)
		return !rounding->spares_stored;
	if (rounding->scope == ROUND_STORED || rounding->sender == SENT_BY_POSTGRES_FDW)
		return false;
	if (rounding->sender == SENT_BY_CITUS)
		return is_array_equality(function_symbol(get_opcode(*comparison->opno))) ||
			   has_parameter((Node *) comparison->args, NULL);
	return text == NULL || (size_t) comparison->location >= strlen(text) ||
		   strncmp(text + comparison->location, "OPERATOR(", strlen("OPERATOR(")) != 0;
}

/* Gives the side that it replaced, or -1. */
static int
round_comparison(const Comparison *comparison, Rounding *rounding)
{
	if (!is_in_scope(comparison, rounding))
		return -1;
	for (int side = 0; side < 2; side++)
	{
		ListCell *cell = list_nth_cell(comparison->args, side);
		Node *written = lfirst(cell);
		Node *other = list_nth(comparison->args, 1 - side);
		DType dtype = declared_dtype(other, rounding);

		/* An array of tensors has a dtype too, but only a quantifier may compare with one. */
		if (dtype == DT_NONE || !dtype_is_float(dtype) ||
			!(is_tensor_type(getBaseType(exprType(other))) ||
			  (comparison->is_quantified && side == 0)))
			continue;
		lfirst(cell) = round_operand(written, side, dtype, comparison->is_quantified && side == 1,
									 comparison, rounding);
		if (lfirst(cell) == written)
			continue;
		if (!is_tensor_type(getBaseType(exprType(written))) &&
			!(comparison->is_quantified && side == 1))
		{
			*comparison->opno =
				operator_on_tensors(get_opcode(*comparison->opno), exprType(lfirst(cell)));
			*comparison->function = get_opcode(*comparison->opno);
		}
		return side;
	}
	return -1;
}

static int
round_operator(OpExpr *node, Rounding *rounding)
{
	return round_comparison(&(Comparison){&node->opno, &node->opfuncid, node->args, node->location,
										  false, IsA(node, NullIfExpr)},
							rounding);
}

/*
 * The planner does not simplify this form. So an array that stays exact is cast here, lest a Citus
 * shard get it as a constant, and round it.
 */
static void
round_distinct(DistinctExpr *node, Rounding *rounding)
{
	if (round_operator(node, rounding) >= 0 ||
		!is_array_equality(function_symbol(get_opcode(node->opno))))
		return;

	int side = type_is_array_domain(exprType(linitial(node->args))) ? 0 : 1;
	ListCell *array = list_nth_cell(node->args, side);
	Oid tensor_type = getBaseType(exprType(list_nth(node->args, 1 - side)));

	lfirst(array) = cast_to_tensor(lfirst(array), tensor_type);
	node->opno = operator_on_tensors(get_opcode(node->opno), tensor_type);
	node->opfuncid = get_opcode(node->opno);
}

/* NULLIF(a, b) returns a as it is. So if a is rounded, b becomes CASE WHEN a = b THEN a END. */
static void
round_nullif(NullIfExpr *node, Rounding *rounding)
{
	OpExpr *test = makeNode(OpExpr);

	*test = *node;
	test->opresulttype = BOOLOID;
	test->args = list_copy(node->args);

	int side = round_operator(test, rounding);

	test->xpr.type = T_OpExpr;
	if (side == 1)
	{
		node->opno = test->opno;
		node->opfuncid = test->opfuncid;
		node->args = test->args;
	}
	if (side != 0)
		return;

	CaseWhen *when = makeNode(CaseWhen);
	CaseExpr *choice = makeNode(CaseExpr);

	choice->casetype = exprType(linitial(test->args));
	when->expr = (Expr *) test;
	when->result = (Expr *) cast_to_tensor(copyObject(linitial(node->args)), choice->casetype);
	when->location = choice->location = -1;
	choice->args = list_make1(when);
	choice->defresult = (Expr *) makeNullConst(choice->casetype, -1, InvalidOid);
	lsecond(node->args) = choice;
}

/* Each branch may round the literal of CASE literal WHEN ... differently, so each gets a copy. */
static void
round_case_literal(CaseExpr *node, Rounding *rounding)
{
	List *branches = NIL;
	bool is_rounded = false;
	ListCell *cell = NULL;

	foreach (cell, node->args)
	{
		OpExpr *test = (OpExpr *) lfirst_node(CaseWhen, cell)->expr;

		if (!IsA(test, OpExpr) || !is_equality(test->opno))
			return;

		CaseWhen *branch = copyObject(lfirst_node(CaseWhen, cell));

		test = (OpExpr *) branch->expr;
		linitial(test->args) = copyObject(node->arg);
		is_rounded |= round_operator(test, rounding) == 0;
		branches = lappend(branches, branch);
	}
	if (!is_rounded)
		return;
	node->arg = NULL;
	node->args = branches;
}

static void
round_call(OpExpr *node, Rounding *rounding)
{
	bool may_be_the_call =
		rounding->call != NULL && get_opcode(node->opno) == rounding->call->funcid;
	List *written = may_be_the_call ? list_copy(node->args) : NIL;

	if (round_operator(node, rounding) >= 0 && may_be_the_call &&
		equal(eval_const_expressions(rounding->root, (Node *) written), rounding->call->args))
		rounding->rounded_call = node;
}

static bool
walk(Node *node, void *context)
{
	Rounding *rounding = context;

	if (node == NULL)
		return false;
	if (IsA(node, Query))
	{
		rounding->queries = lcons(node, rounding->queries);
		query_tree_walker((Query *) node, walk, context, 0);
		rounding->queries = list_delete_first(rounding->queries);
		return false;
	}
	if (IsA(node, OnConflictExpr))
	{
		/* The rest names an index by its expressions and predicate, which are exact. */
		return walk((Node *) ((OnConflictExpr *) node)->onConflictSet, context) ||
			   walk(((OnConflictExpr *) node)->onConflictWhere, context);
	}
	if (IsA(node, CaseExpr) && ((CaseExpr *) node)->arg != NULL)
	{
		CaseExpr *choice = (CaseExpr *) node;
		Node *outer = rounding->case_operand;

		if (is_literal_or_parameter((Node *) choice->arg))
			round_case_literal(choice, rounding);
		rounding->case_operand = (Node *) choice->arg;
		expression_tree_walker(node, walk, context);
		rounding->case_operand = outer;
		return false;
	}
	expression_tree_walker(node, walk, context);
	if (IsA(node, FuncExpr) && function_of(node) >= FirstNormalObjectId)
		rounding->calls = lappend(rounding->calls, node);
	if (IsA(node, OpExpr) && is_equality(((OpExpr *) node)->opno))
		round_call((OpExpr *) node, rounding);
	else if (IsA(node, DistinctExpr) && is_equality(((DistinctExpr *) node)->opno))
		round_distinct((DistinctExpr *) node, rounding);
	else if (IsA(node, NullIfExpr) && is_equality(((NullIfExpr *) node)->opno))
		round_nullif((NullIfExpr *) node, rounding);
	else if (IsA(node, ScalarArrayOpExpr) && is_equality(((ScalarArrayOpExpr *) node)->opno))
	{
		ScalarArrayOpExpr *any = (ScalarArrayOpExpr *) node;

		round_comparison(
			&(Comparison){&any->opno, &any->opfuncid, any->args, any->location, true, false},
			rounding);
	}
	return false;
}
/* NOLINTEND(misc-no-recursion) */

static bool
application_is(const char *prefix)
{
	return application_name != NULL && strncmp(application_name, prefix, strlen(prefix)) == 0;
}

/* A foreign key's check has parameters that stand for columns. A trigger that it fires has not. */
Rounding
rounding_of_statement(RoundingScope scope, const char *text)
{
	return (Rounding){.scope = scope,
					  .generated_text = InNoForceRLSOperation() ? text : NULL,
					  .sender = is_inside_function()			   ? SENT_BY_USER
								: application_is("citus_internal") ? SENT_BY_CITUS
								: application_is("postgres_fdw")   ? SENT_BY_POSTGRES_FDW
																   : SENT_BY_USER};
}

void
round_comparisons(Node *tree, Rounding *rounding)
{
	walk(tree, rounding);
}
