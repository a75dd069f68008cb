/* Replacing trees of our calls in an expression with calls of tensor_fused(). */
#include "pg/planner/fuse_tree.h"

#include "pg/functions/fused.h"
#include "pg/recognise.h"

#include "core/executor/program.h"

#include "access/htup_details.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#define FORM_PREFIX "tensor_form_"
#define NOT_A_FORM (-1)

typedef struct Fusion
{
	StringInfoData program;
	int calls;
	/* The inputs so far, plus the arguments that are yet to be visited. */
	int promised;
	List *inputs;
	char roles[MAX_INPUTS];
} Fusion;

static Node *fuse_mutator(Node *node, void *unused);

static int
form_of(const Node *node)
{
	const char *symbol = public_symbol(function_of(node));

	if (strncmp(symbol, FORM_PREFIX, strlen(FORM_PREFIX)) == 0)
		for (int form = 0; form < FORM_COUNT; form++)
			if (strcmp(symbol + strlen(FORM_PREFIX), forms[form].name) == 0)
				return form;
	return NOT_A_FORM;
}

static bool
reads_stream(const Node *node)
{
	Oid function = function_of(node);

	return function >= FirstNormalObjectId &&
		   strcmp(public_symbol(get_func_support(function)), "tensor_stream_support") == 0;
}

/* tensor_fused() in the same schema as `function`, or InvalidOid. */
static Oid
fused_function_beside(Oid function)
{
	const Oid types[] = {TEXTOID, ANYOID};
	Oid fused = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum("tensor_fused"),
								PointerGetDatum(buildoidvector(types, lengthof(types))),
								ObjectIdGetDatum(get_func_namespace(function)));

	return strcmp(public_symbol(fused), "tensor_fused") == 0 ? fused : InvalidOid;
}

/* Equal arguments share an input, so that it is fetched once, unless they might differ when run. */
static void
write_input(Fusion *fusion, Node *argument, char role)
{
	bool shareable = role_is_tensor(role) && !contain_volatile_functions(argument) &&
					 !contain_subplans(argument);
	int index = 0;

	while (index < list_length(fusion->inputs) &&
		   !(shareable && role_is_tensor(fusion->roles[index]) &&
			 equal(list_nth(fusion->inputs, index), argument)))
		index++;
	if (index == list_length(fusion->inputs))
	{
		fusion->inputs = lappend(fusion->inputs, argument);
		fusion->roles[index] = role;
	}
	appendStringInfo(&fusion->program, "$%d", index + 1);
}

static DType
constant_dtype(const Node *argument, char role)
{
	const Const *constant = (const Const *) argument;

	if ((role != 'd' && role != 'e') || !IsA(argument, Const) || constant->constisnull)
		return DT_NONE;

	const char *name = TextDatumGetCString(constant->constvalue);

	return dtype_find(name, strlen(name));
}

/* Trailing NULL dtypes and false flags mean the same when left out, and read better. */
static int
significant_arguments(List *arguments, int form)
{
	int count = list_length(arguments);

	for (; count > forms[form].required; count--)
	{
		const Const *last = list_nth(arguments, count - 1);
		char role = forms[form].roles[count - 1];

		if (!IsA(last, Const) ||
			!(last->constisnull ? role == 'e' : role == 'f' && !DatumGetBool(last->constvalue)))
			break;
	}
	return count;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by MAX_CALLS, and by check_stack_depth() */
static void write_call(Fusion *fusion, Node *call, int form, int precedence);

static void
write_argument(Fusion *fusion, Node *argument, char role, int precedence)
{
	int form = role_is_tensor(role) ? form_of(argument) : NOT_A_FORM;
	DType dtype = constant_dtype(argument, role);

	if (form != NOT_A_FORM && fusion->calls < MAX_CALLS &&
		fusion->promised + MAX_FORM_ARITY <= MAX_INPUTS)
		write_call(fusion, argument, form, precedence);
	else if (dtype != DT_NONE)
		appendStringInfoString(&fusion->program, dtype_name(dtype));
	else
		write_input(fusion, argument, role);
}

/* An operator needs parentheses unless it binds tighter than `precedence`. */
static void
write_call(Fusion *fusion, Node *call, int form, int precedence)
{
	List *arguments = arguments_of(call);
	int count = significant_arguments(arguments, form);
	const Infix *infix = operator_of_form(form);
	StringInfo out = &fusion->program;

	fusion->calls++;
	fusion->promised += count - 1;
	if (infix == NULL)
	{
		appendStringInfo(out, "%s(", forms[form].name);
		for (int i = 0; i < count; i++)
		{
			write_argument(fusion, list_nth(arguments, i), forms[form].roles[i], 0);
			appendStringInfoString(out, i + 1 < count ? ", " : ")");
		}
		return;
	}

	bool enclosed = infix->precedence <= precedence;

	appendStringInfoString(out, enclosed ? "(" : "");
	if (count == 2)
		write_argument(fusion, linitial(arguments), 'T', infix->precedence - 1);
	appendStringInfo(out, count == 2 ? " %s " : "%s", infix->symbol);
	write_argument(fusion, llast(arguments), 'T', infix->precedence);
	appendStringInfoString(out, enclosed ? ")" : "");
}

/* NULL if there is nothing to gain. */
static Node *
fuse_call(Node *call, bool streamed)
{
	int form = form_of(call);
	Fusion fusion = {.promised = 1};

	if (form == NOT_A_FORM)
		return NULL;
	initStringInfo(&fusion.program);
	write_call(&fusion, call, form, 0);

	Oid fused = fused_function_beside(function_of(call));

	if (!OidIsValid(fused) || (fusion.calls < 2 && !streamed))
		return NULL;

	Const *program = makeConst(TEXTOID, -1, InvalidOid, -1,
							   CStringGetTextDatum(fusion.program.data), false, false);
	List *arguments = lcons(program, (List *) fuse_mutator((Node *) fusion.inputs, NULL));
	Expr *result = (Expr *) makeFuncExpr(fused, exprType(call), arguments, InvalidOid, InvalidOid,
										 streamed ? FORMAT_STREAMED : COERCE_EXPLICIT_CALL);

	/* Result columns take their type modifiers from the plan. */
	if (exprTypmod(call) >= 0)
		result = (Expr *) makeRelabelType(result, exprType(call), exprTypmod(call), InvalidOid,
										  COERCE_IMPLICIT_CAST);
	return (Node *) result;
}

static Node *
fuse_mutator(Node *node, void *unused)
{
	if (node == NULL)
		return NULL;
	check_stack_depth();

	Node *fused = fuse_call(node, false);

	if (fused != NULL)
		return fused;
	if (IsA(node, FuncExpr) && reads_stream(node) &&
		(fused = fuse_call(linitial(arguments_of(node)), true)) != NULL)
	{
		FuncExpr *reader = memcpy(palloc(sizeof(FuncExpr)), node, sizeof(FuncExpr));

		reader->args =
			lcons(fused, (List *) fuse_mutator((Node *) list_copy_tail(reader->args, 1), NULL));
		return (Node *) reader;
	}
	return expression_tree_mutator(node, fuse_mutator, NULL);
}

static bool
has_form(Node *node, void *unused)
{
	return node != NULL &&
		   (form_of(node) != NOT_A_FORM || expression_tree_walker(node, has_form, NULL));
}
/* NOLINTEND(misc-no-recursion) */

Node *
fuse_expression(Node *expression)
{
	MemoryContext plan_memory = CurrentMemoryContext;

	if (expression == NULL)
		return NULL;

	/* A cached plan may come here again and again, and must not grow each time. */
	MemoryContext scratch =
		AllocSetContextCreate(plan_memory, "tensor fusion", ALLOCSET_SMALL_SIZES);

	MemoryContextSwitchTo(scratch);

	Node *fused = has_form(expression, NULL) ? fuse_mutator(expression, NULL) : expression;

	MemoryContextSwitchTo(plan_memory);
	if (fused != expression && !equal(fused, expression))
		expression = copyObject(fused);
	MemoryContextDelete(scratch);
	return expression;
}
