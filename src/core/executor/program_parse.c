/* Reading a program from the text that EXPLAIN shows. */
#include "core/executor/program.h"

#include "core/base/ascii.h"

#define MAX_DEPTH (4 * MAX_CALLS)
#define MAX_PROGRAM_BYTES (1 << 20)

typedef struct Parser
{
	Context *cx;
	Program *program;
	const char *start;
	const char *at;
	const char *end;
	int depth;
	int calls;
	int dtypes;
} Parser;

static bool parse_expression(Parser *in, int precedence, int *node);

static bool
fail_program(Parser *in, const char *cause)
{
	error_set(in->cx, STATUS_BAD_TEXT, "malformed tensor program: %s", cause);
	return FAIL_DETAIL(in->cx, "At position %td.", in->at - in->start + 1);
}

static bool
fail_too_long(Parser *in)
{
	return FAIL(in->cx, STATUS_LIMIT, "a program can make at most %d calls", MAX_CALLS);
}

static char
next_byte(Parser *in)
{
	while (in->at < in->end && is_space(*in->at))
		in->at++;
	return (char) (in->at < in->end ? *in->at : '\0');
}

static bool
accept(Parser *in, char token)
{
	bool found = next_byte(in) == token;

	in->at += found;
	return found;
}

static bool
add_call(Parser *in, int form, const int *args, int count, int *node)
{
	if (++in->calls > MAX_CALLS)
		return fail_too_long(in);
	return program_add_call(in->cx, in->program, form, args, count, node);
}

static bool
parse_input(Parser *in, int *node)
{
	int number = 0;

	for (; in->at < in->end && is_digit(*in->at) && number <= MAX_INPUTS; in->at++)
		number = number * 10 + (*in->at - '0');
	*node = number - 1;
	return (number >= 1 && number <= in->program->input_count) ||
		   fail_program(in, "there is no such input");
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH */
static bool
parse_call(Parser *in, int form, int *node)
{
	int args[MAX_FORM_ARITY];
	int count = 0;

	if (!accept(in, '('))
		return fail_program(in, "expected arguments");
	do
		TRY(parse_expression(in, 0, &args[count++]));
	while (count < MAX_FORM_ARITY && accept(in, ','));
	if (!accept(in, ')'))
		return fail_program(in, "expected a closing parenthesis");
	return add_call(in, form, args, count, node);
}

static bool
parse_operand(Parser *in, int *node)
{
	if (accept(in, '$'))
		return parse_input(in, node);
	if (accept(in, '-'))
		return parse_expression(in, operator_of_form(OP_negative)->precedence, node) &&
			   add_call(in, OP_negative, (int[]){*node}, 1, node);
	if (accept(in, '('))
		return parse_expression(in, 0, node) &&
			   (accept(in, ')') || fail_program(in, "expected a closing parenthesis"));

	size_t length = word_length(in->at, in->end);
	DType dtype = dtype_find(in->at, length);

	if (dtype != DT_NONE)
	{
		if (++in->dtypes > MAX_CALLS)
			return fail_too_long(in);
		in->at += length;
		*node = program_add_dtype(in->program, dtype);
		return true;
	}
	for (int form = 0; form < FORM_COUNT; form++)
		if (is_word(in->at, length, forms[form].name))
		{
			in->at += length;
			return parse_call(in, form, node);
		}
	return fail_program(in, length > 0 ? "unknown function" : "expected an operand");
}

static const Infix *
next_operator(Parser *in)
{
	char symbol = next_byte(in);

	for (int form = 0; form < OPERATION_COUNT; form++)
	{
		const Infix *found = forms[form].arity == 2 ? operator_of_form(form) : NULL;

		if (found != NULL && found->symbol[0] == symbol)
			return found;
	}
	return NULL;
}

/* Takes only operators that bind tighter than `precedence`. */
static bool
parse_expression(Parser *in, int precedence, int *node)
{
	if (++in->depth > MAX_DEPTH)
		return fail_too_long(in);
	TRY(parse_operand(in, node));
	for (const Infix *next; (next = next_operator(in)) != NULL && next->precedence > precedence;)
	{
		int args[2] = {*node};

		in->at++;
		TRY(parse_expression(in, next->precedence, &args[1]));
		TRY(add_call(in, next->form, args, 2, node));
	}
	in->depth--;
	return true;
}
/* NOLINTEND(misc-no-recursion) */

bool
program_parse(Context *cx, Program *program, const char *text, size_t length, int input_count)
{
	Parser in = {.cx = cx, .program = program, .start = text, .at = text, .end = text + length};
	int root = 0;

	if (length > MAX_PROGRAM_BYTES)
		return FAIL(cx, STATUS_LIMIT, "a program can have at most %d bytes", MAX_PROGRAM_BYTES);
	TRY(program_start(cx, program, input_count));
	TRY(parse_expression(&in, 0, &root));
	next_byte(&in);
	if (in.at != in.end)
		return fail_program(&in, "unexpected text");
	if (root < input_count || program->nodes[root].form == NODE_DTYPE)
		return fail_program(&in, "it computes nothing");
	for (int i = 0; i < input_count; i++)
		if (program->roles[i] == '\0')
			return fail_program(&in, "an input is not used");
	return true;
}
