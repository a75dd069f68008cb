/* Seeing a node of an expression as a call of an operator. */
#include "pg/planner/operator_call.h"

#include "pg/arguments.h"
#include "pg/catalog.h"
#include "pg/recognise.h"

#include "core/graph/notation.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

Node *
strip_neutral_casts(Node *node)
{
	while (IsA(node, RelabelType))
		node = (Node *) ((RelabelType *) node)->arg;
	return function_of(node) == F_INT8_INT4 ? linitial(arguments_of(node)) : node;
}

static bool
recognise_option(const Const *literal, ParameterType type, Attribute *attribute)
{
	BEGIN_CALL(cx);

	if (type == PARAMETER_DTYPE)
	{
		const char *name = TextDatumGetCString(literal->constvalue);

		attribute->value = dtype_find(name, strlen(name));
		return attribute->value != DT_NONE;
	}
	if (type == PARAMETER_INTEGER || type == PARAMETER_FLAG)
	{
		attribute->value = integer_of_datum(literal->constvalue, literal->consttype);
		return true;
	}
	if (type != PARAMETER_LIST)
		return false;
	if (literal->consttype == INT4OID)
	{
		attribute->list = (Shape){1, {DatumGetInt32(literal->constvalue)}};
		return true;
	}
	return literal->consttype == INT4ARRAYOID &&
		   read_integer_array(cx, literal->constvalue, &attribute->list);
}

bool
recognise_attribute(const Node *argument, const Parameter *parameter, Attribute *attribute)
{
	const Const *literal = (const Const *) argument;

	if (argument != NULL && !IsA(argument, Const))
		return false;
	if (argument == NULL || literal->constisnull)
	{
		*attribute = (Attribute){.is_absent = true};
		return argument == NULL || parameter->if_null == NULL_IS_ABSENT;
	}
	*attribute = (Attribute){.type = parameter->type};
	return recognise_option(literal, parameter->type, attribute);
}

/* See type/subscript.c for how a SubscriptingRef tells an index from a slice. */
static bool
recognise_subscripts(const SubscriptingRef *ref, OperatorCall *call)
{
	Shape is_index = {.rank = list_length(ref->refupperindexpr)};
	List *bounds = NIL;

	if (ref->refassgnexpr != NULL || !is_tensor_type(ref->refcontainertype))
		return false;
	for (int i = 0; i < is_index.rank; i++)
	{
		bool has_lower = i < list_length(ref->reflowerindexpr);
		Node *lower = has_lower ? list_nth(ref->reflowerindexpr, i) : NULL;

		is_index.lengths[i] = !has_lower || exprType(lower) == TEXTOID;
		bounds = lappend(bounds, is_index.lengths[i] != 0 ? NULL : lower);
		bounds = lappend(bounds, list_nth(ref->refupperindexpr, i));
	}

	Const *list = makeConst(INT4ARRAYOID, -1, InvalidOid, -1, shape_datum(&is_index), false, false);

	*call = (OperatorCall){&operator_subscript, lcons(ref->refexpr, lcons(list, bounds)), false};
	return true;
}

/* For f(ARRAY[a, b], option), the arguments are a, b and the option. */
static bool
splice_array(OperatorCall *call)
{
	const ArrayExpr *array = linitial(call->arguments);

	if (!IsA(array, ArrayExpr) || array->multidims || array->elements == NIL)
		return false;
	call->arguments = list_concat_copy(array->elements, list_copy_tail(call->arguments, 1));
	call->saves_copy = true;
	return true;
}

/* Absent arguments and false flags at the end mean the same when left out, and read better. */
static void
drop_trailing_defaults(OperatorCall *call)
{
	for (int count = list_length(call->arguments); count <= call->op->parameter_count; count--)
	{
		const Parameter *parameter = &call->op->parameters[count - 1];
		Attribute last;

		if (!parameter->is_optional ||
			!recognise_attribute(llast(call->arguments), parameter, &last) ||
			!(last.is_absent || (last.type == PARAMETER_FLAG && last.value == 0)))
			return;
		call->arguments = list_truncate(call->arguments, count - 1);
	}
}

/* A fused call has no collation of its own to compare labels with. */
static bool
needs_collation(const Node *call)
{
	Oid collation = exprInputCollation(call);

	return OidIsValid(collation) && !get_collation_isdeterministic(collation);
}

bool
recognise_operator_call(Node *node, OperatorCall *call)
{
	if (IsA(node, SubscriptingRef))
		return recognise_subscripts((SubscriptingRef *) node, call);

	/* A graph takes one field of a row of results, as in (svd(a)).s. */
	const FieldSelect *field = IsA(node, FieldSelect) ? (FieldSelect *) node : NULL;

	if (field != NULL)
		node = (Node *) field->arg;

	const Operator *op = operator_of_function(function_of(node));

	if (op == NULL || (field != NULL) != (op->result_count > 1) || !operator_is_public(op) ||
		(IsA(node, FuncExpr) && ((FuncExpr *) node)->funcvariadic) || needs_collation(node))
		return false;
	*call = (OperatorCall){op, list_copy(arguments_of(node)), field != NULL};
	if (field != NULL)
		call->arguments =
			lappend(call->arguments, makeConst(INT4OID, -1, InvalidOid, sizeof(int32),
											   Int32GetDatum(field->fieldnum - 1), false, true));
	if (operator_takes_array(op))
		return splice_array(call);
	drop_trailing_defaults(call);
	return true;
}
