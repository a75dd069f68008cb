/*
 * Planning an expression: which nodes get a tensor of their own.
 *
 * An element-wise node is computed inside its user's pass unless it is smaller than that user.
 * Then it is built first, so that it is not computed again for every position that it is
 * broadcast to, and so that a weak operand's value is known before the pass that uses it.
 */
#include "core/executor/schedule.h"

#include "core/executor/infer.h"

void
schedule_discard(const Host *host, Expression *expression)
{
	expression->kernels = NULL;
	for (int node = 0; node < expression->program.node_count; node++)
	{
		Stage *stage = &expression->stages[node];

		if (stage->runner != NULL)
			host->release(stage->runner);
		if (stage->rows_ahead != NULL)
			host->release(stage->rows_ahead);
		stage->runner = NULL;
		stage->rows_ahead = NULL;
	}
}

/* How many of a node's leading arguments it needs the data of. */
static int
data_arity(int form)
{
	if (form < OPERATION_COUNT)
		return forms[form].arity;
	if (form_is_product(form) || form == NODE_BIAS)
		return 2;
	return form == FORM_astype || form == FORM_coerce || form == FORM_transpose ? 1 : 0;
}

static bool
must_build(const Expression *expression, int user, int node)
{
	int user_form = expression->program.nodes[user].form;
	int form = expression->program.nodes[node].form;
	const Tensor *value = &expression->operands[node].tensor;

	if (form == NODE_INPUT)
		return false;
	/* A product reads a transposed factor where it lies. */
	if (form == FORM_transpose)
		return user_form == FORM_outer_product ||
			   !(form_is_product(user_form) || user_form == FORM_transpose);
	if (form_is_product(form) || form_is_product(user_form) || user_form == FORM_transpose)
		return true;
	return value->shape.rank == 0 ||
		   (!form_is_fill(form) && value->count != expression->operands[user].tensor.count);
}

static void
mark_uses(Expression *expression)
{
	const Program *program = &expression->program;
	Stage *stages = expression->stages;

	stages[program->root].built = true;
	stages[program->root].uses = 1;
	for (int user = program->root; user >= program->input_count; user--)
		for (int i = 0; stages[user].uses > 0 && i < data_arity(program->nodes[user].form); i++)
		{
			int node = program->nodes[user].args[i];

			stages[node].uses++;
			stages[node].built |= must_build(expression, user, node);
		}
}

/* A product that only the root's pass reads, and whose elements the root's replace one to one. */
static int
find_product_in_place(const Expression *expression)
{
	const Program *program = &expression->program;
	const Tensor *result = &expression->operands[program->root].tensor;
	int root_form = program->nodes[program->root].form;
	bool only_in_root[MAX_NODES] = {false};

	only_in_root[program->root] = !form_is_product(root_form) && root_form != FORM_transpose;
	for (int user = program->root; user >= program->input_count && result->count > 1; user--)
		for (int i = 0; only_in_root[user] && i < data_arity(program->nodes[user].form); i++)
		{
			int node = program->nodes[user].args[i];
			const Tensor *value = &expression->operands[node].tensor;

			if (expression->stages[node].uses > 1)
				continue;
			if (form_is_product(program->nodes[node].form) && value->count == result->count &&
				dtype_size(value->dtype) == dtype_size(result->dtype))
				return node;
			only_in_root[node] = !expression->stages[node].built;
		}
	return NO_NODE;
}

bool
schedule_expression(Context *cx, Expression *expression)
{
	const Program *program = &expression->program;

	schedule_discard(cx->host, expression);
	for (int node = 0; node < program->node_count; node++)
	{
		const Operand *operand = &expression->operands[node];
		Stage *stage = &expression->stages[node];

		stage->uses = 0;
		stage->built = stage->widened = false;
		if (node < program->input_count)
			stage->signature = (Signature){operand->kind, operand->tensor.dtype,
										   operand->memo != NULL, operand->tensor.shape};
		else
			TRY(infer_node(cx, expression, node));
	}
	mark_uses(expression);
	expression->product_in_place = find_product_in_place(expression);

	/* A fill's value is checked even if only its shape is used. */
	expression->schedule_length = 0;
	for (int node = program->input_count; node < program->root; node++)
		if ((expression->stages[node].built && node != expression->product_in_place) ||
			form_is_fill(program->nodes[node].form))
			expression->schedule[expression->schedule_length++] = (i16) node;
	expression->kernels = cx->host->kernels;
	return true;
}
