/* The forms that a program can call, and building one from them. */
#include "core/executor/program.h"

#define OPERATION_FORM(name, arity, rule, dtypes, cost, ...) \
	{#name, arity, arity, RULE_##rule == RULE_REPLACE ? "TTnn" : "TTTT", RULE_##rule, cost},
#define OTHER_FORM(name, required, roles) {#name, required, sizeof(roles) - 1, roles, RULE_KEEP, 1},
const Form forms[FORM_COUNT] = {OPERATION_TABLE(OPERATION_FORM) FORM_TABLE(OTHER_FORM)};

#define OPERATOR_ROW(name, symbol, precedence) {symbol, OP_##name, precedence},
static const Infix operators[] = {OPERATOR_TABLE(OPERATOR_ROW)};

const Infix *
operator_of_form(int form)
{
	for (int i = 0; i < COUNT_OF(operators); i++)
		if (operators[i].form == form)
			return &operators[i];
	return NULL;
}

bool
program_has_product(const Program *program)
{
	for (int node = program->input_count; node < program->node_count; node++)
		if (form_is_product(program->nodes[node].form))
			return true;
	return false;
}

bool
program_start(Context *cx, Program *program, int input_count)
{
	if (input_count > MAX_INPUTS)
		return FAIL(cx, STATUS_LIMIT, "a program can have at most %d inputs", MAX_INPUTS);
	program->input_count = program->node_count = input_count;
	for (int i = 0; i < input_count; i++)
	{
		program->roles[i] = '\0';
		program->nodes[i] = (ProgramNode){NODE_INPUT, {NO_NODE, NO_NODE, NO_NODE, NO_NODE}};
	}
	return true;
}

static int
add_node(Program *program, int form, int a, int b, int c, int d)
{
	ProgramNode node = {(i16) form, {(i16) a, (i16) b, (i16) c, (i16) d}};

	for (program->root = program->input_count; program->root < program->node_count; program->root++)
		if (memcmp(&program->nodes[program->root], &node, sizeof(node)) == 0)
			return program->root;
	program->nodes[program->node_count++] = node;
	return program->root;
}

int
program_add_dtype(Program *program, DType dtype)
{
	return add_node(program, NODE_DTYPE, dtype, NO_NODE, NO_NODE, NO_NODE);
}

/* Whether the node can play the role. An input takes it on, and keeps to one. */
static bool
take_role(Program *program, int node, char role)
{
	if (program->nodes[node].form == NODE_DTYPE)
		return role == 'd' || role == 'e';
	if (node >= program->input_count)
		return role_is_tensor(role);

	char *held = &program->roles[node];

	if (*held == '\0' || (*held == 's' && role == 'T'))
		*held = role;
	return *held == role || (*held == 'T' && role == 's');
}

bool
program_add_call(Context *cx, Program *program, int form, const int *args, int count, int *node)
{
	int given[MAX_FORM_ARITY] = {NO_NODE, NO_NODE, NO_NODE, NO_NODE, NO_NODE};

	if (count < forms[form].required || count > forms[form].arity)
		return FAIL(cx, STATUS_PARAMETER, "%s does not take %d arguments", forms[form].name, count);
	for (int i = 0; i < count; i++)
	{
		if (!take_role(program, args[i], forms[form].roles[i]))
			return FAIL(cx, STATUS_PARAMETER, "argument %d of %s is of the wrong kind", i + 1,
						forms[form].name);
		given[i] = args[i];
	}

	/* A factor and a bias are element-wise steps that follow a bare product. */
	if (form == FORM_gemm)
	{
		*node = add_node(program, form, given[0], given[1], given[3], given[4]);
		*node = add_node(program, OP_multiply, *node, given[2], NO_NODE, NO_NODE);
	}
	else if (form == FORM_linear)
	{
		*node = add_node(program, form, given[0], given[1], NO_NODE, NO_NODE);
		if (count == 3)
			*node = add_node(program, NODE_BIAS, *node, given[2], given[1], NO_NODE);
	}
	else
		*node = add_node(program, form, given[0], given[1], given[2], given[3]);
	return true;
}

bool
program_of_form(Context *cx, Program *program, int form, int input_count)
{
	static const int inputs[MAX_FORM_ARITY] = {0, 1, 2, 3, 4};
	int node = 0;

	TRY(program_start(cx, program, input_count));
	return program_add_call(cx, program, form, inputs, input_count, &node);
}
