/* The dtype and shape of each node of an expression. */
#include "core/executor/infer.h"

#include "core/executor/product.h"
#include "core/formats/typmod.h"

static int
strength(const Operand *operand)
{
	return operand->kind == OPERAND_NUMBER ? 0 : operand->tensor.shape.rank == 0 ? 1 : 2;
}

bool
operand_is_weak(const Operand *operand, const Operand *other)
{
	return strength(operand) < strength(other);
}

static DType
promote(const Operand *a, const Operand *b)
{
	if (operand_is_weak(a, b))
		return dtype_promote_weak(b->tensor.dtype, a->tensor.dtype);
	if (operand_is_weak(b, a))
		return dtype_promote_weak(a->tensor.dtype, b->tensor.dtype);
	return dtype_promote(a->tensor.dtype, b->tensor.dtype);
}

static DType
promote_by_rule(Rule rule, const Operand *a, const Operand *b, const Operand *c)
{
	DType dtype = a->tensor.dtype;

	if (rule == RULE_LOGIC)
		return DT_b8;
	if (rule == RULE_SELECT)
		return promote(b, c);
	if (b != NULL && rule != RULE_BOUND && rule != RULE_REPLACE && rule != RULE_DIGITS)
		dtype = promote(a, b);
	if (rule == RULE_REAL || rule == RULE_TOLERANCE)
		return dtype_real(dtype);
	return dtype == DT_b8 && (rule == RULE_ARITHMETIC || rule == RULE_DIGITS) ? DT_i64 : dtype;
}

static bool
infer_operation(Context *cx, Expression *expression, int node, Tensor *value)
{
	int form = expression->program.nodes[node].form;
	bool is_bias = form == NODE_BIAS;
	const Form *operation = &forms[is_bias ? OP_add : form];
	const Operand *a = argument(expression, node, 0);
	const Operand *c = argument(expression, node, 2);
	Rule rule = operation->rule;
	DType promoted = is_bias && dtype_is_float(c->tensor.dtype)
						 ? a->tensor.dtype
						 : promote_by_rule(rule, a, argument(expression, node, 1), c);

	expression->stages[node].promoted = promoted;
	value->dtype =
		rule == RULE_COMPARE || rule == RULE_TEST || rule == RULE_TOLERANCE ? DT_b8 : promoted;
	for (int i = 1; i < operation->arity; i++)
	{
		const Operand *next = argument(expression, node, i);

		if (next->kind != OPERAND_ABSENT)
			TRY(shape_broadcast(cx, &value->shape, &next->tensor.shape, &value->shape));
	}
	return true;
}

CastMode
cast_mode_of_node(const Expression *expression, int node)
{
	bool flag = operand_option(argument(expression, node, 2), false) != 0;

	if (expression->program.nodes[node].form == FORM_coerce)
		return flag ? CAST_EXPLICIT : CAST_ASSIGN;
	return flag ? CAST_ROUND : CAST_EXPLICIT;
}

static bool
infer_coercion(Context *cx, i32 typmod, Tensor *value)
{
	Modifier modifier;

	TRY(typmod_decode(cx, typmod, &modifier));
	if (modifier.dtype != DT_NONE)
		value->dtype = modifier.dtype;
	return modifier_check_shape(cx, &modifier, &value->shape);
}

static bool
infer_transpose(Context *cx, const Operand *given, Shape *axes, Tensor *value)
{
	Shape source = value->shape;
	AxisSet unused = 0;

	if (given != NULL && given->tensor.shape.rank != source.rank)
		return FAIL(cx, STATUS_PARAMETER, "axes %s do not match a tensor of shape %s",
					shape_text(&given->tensor.shape).text, shape_text(&source).text);
	TRY(given == NULL || axis_set_of(cx, source.rank, &given->tensor.shape, &unused));
	axes->rank = source.rank;
	for (int i = 0; i < source.rank; i++)
	{
		int axis = source.rank - 1 - i;

		if (given != NULL)
			TRY(shape_axis(cx, source.rank, given->tensor.shape.lengths[i], &axis));
		axes->lengths[i] = axis;
		value->shape.lengths[i] = source.lengths[axis];
	}
	return true;
}

static bool
infer_product(Context *cx, const Expression *expression, int node, Tensor *value)
{
	int form = expression->program.nodes[node].form;
	const Tensor *a = &argument(expression, node, 0)->tensor;
	const Tensor *b = &argument(expression, node, 1)->tensor;
	Shape left = a->shape;
	Shape right = b->shape;

	if (form == FORM_linear && dtype_is_float(b->dtype))
		value->dtype = b->dtype;
	else
		value->dtype = product_dtype(a->dtype, b->dtype);
	if (form == FORM_outer_product)
	{
		value->shape = (Shape){2, {(i32) a->count, (i32) b->count}};
		return true;
	}
	if (operand_option(argument(expression, node, 2), false) != 0)
		swap_last_two(left.lengths, left.rank);
	if (operand_option(argument(expression, node, 3), form == FORM_linear) != 0)
		swap_last_two(right.lengths, right.rank);
	return product_shape(cx, &left, &right, &value->shape);
}

static bool
infer_by_form(Context *cx, Expression *expression, int node, Tensor *value)
{
	int form = expression->program.nodes[node].form;
	const Operand *second = argument(expression, node, 1);

	switch (form)
	{
		case FORM_astype:
		case FORM_zeros_like:
		case FORM_ones_like:
			value->dtype = (DType) operand_option(second, value->dtype);
			return true;
		case FORM_fill_like:
		case FORM_full_like:
			value->dtype = (DType) operand_option(argument(expression, node, 2), value->dtype);
			return true;
		case FORM_coerce:
			return infer_coercion(cx, operand_option(second, -1), value);
		case FORM_transpose:
			return infer_transpose(cx, second, &expression->stages[node].axes, value);
		default:
			return form_is_product(form) ? infer_product(cx, expression, node, value)
										 : infer_operation(cx, expression, node, value);
	}
}

bool
infer_node(Context *cx, Expression *expression, int node)
{
	const ProgramNode *call = &expression->program.nodes[node];
	Operand *operand = &expression->operands[node];
	Tensor *value = &operand->tensor;

	if (call->form == NODE_DTYPE)
	{
		operand_set_option(operand, call->args[0]);
		return true;
	}
	operand->kind = OPERAND_TENSOR;
	value->dtype = argument(expression, node, 0)->tensor.dtype;
	value->shape = argument(expression, node, 0)->tensor.shape;
	TRY(infer_by_form(cx, expression, node, value));
	TRY(shape_check(cx, &value->shape, value->dtype));
	value->count = shape_count(&value->shape);
	return true;
}
