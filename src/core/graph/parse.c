/* Reading a graph from a program, which is untrusted text. */
#include "core/base/ascii.h"
#include "core/graph/notation.h"
#include "core/graph/program.h"

/* A call may be inside parentheses, and is itself an operand of a symbol. */
#define MAX_DEPTH (2 * MAX_CALL_DEPTH + 2)
#define MAX_PROGRAM_BYTES (1 << 20)
#define LONGEST_NAME 40

typedef struct Parser
{
	Context *cx;
	Graph *graph;
	const char *start;
	const char *at;
	const char *end;
	int depth;
	/* The nodes that #1, #2 and so on stand for. */
	int name_count;
	int names[MAX_NODES];
} Parser;

static bool parse_expression(Parser *in, int precedence, int *node);

static bool
fail_program(Parser *in, const char *cause)
{
	error_set(in->cx, STATUS_BAD_TEXT, "malformed tensor program: %s", cause);
	return FAIL_DETAIL(in->cx, "At position %td.", in->at - in->start + 1);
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
expect(Parser *in, char token, const char *otherwise)
{
	return accept(in, token) || fail_program(in, otherwise);
}

static bool
starts_integer(Parser *in)
{
	char first = next_byte(in);

	return is_digit(first) || (first == '-' && in->at + 1 < in->end && is_digit(in->at[1]));
}

static bool
parse_integer(Parser *in, i64 lowest, i64 highest, const char *otherwise, i64 *value)
{
	bool fits = starts_integer(in);
	int sign = fits && accept(in, '-') ? -1 : 1;

	for (*value = 0; fits && in->at < in->end && is_digit(*in->at); in->at++)
		fits = !__builtin_mul_overflow(*value, 10, value) &&
			   !__builtin_add_overflow(*value, sign * (*in->at - '0'), value);
	return (fits && *value >= lowest && *value <= highest) || fail_program(in, otherwise);
}

static bool
parse_list(Parser *in, int *node)
{
	Attribute list = {.type = PARAMETER_LIST};

	while (!accept(in, '}'))
	{
		i64 item = 0;

		TRY(list.list.rank == 0 || expect(in, ',', "expected a closing brace"));
		TRY(parse_integer(in, INT32_MIN, INT32_MAX, "expected an integer", &item));
		TRY(shape_check_rank(in->cx, list.list.rank + 1));
		list.list.lengths[list.list.rank++] = (i32) item;
	}
	return graph_add_attribute(in->cx, in->graph, &list, node);
}

/* False if the word is not one of the attributes that are written as words. */
static bool
attribute_of_word(const char *word, size_t length, Attribute *attribute)
{
	DType dtype = dtype_find(word, length);

	if (dtype != DT_NONE)
		*attribute = (Attribute){.type = PARAMETER_DTYPE, .value = dtype};
	else if (is_word(word, length, "true") || is_word(word, length, "false"))
		*attribute = (Attribute){.type = PARAMETER_FLAG, .value = is_word(word, length, "true")};
	else if (is_word(word, length, "null"))
		*attribute = (Attribute){.is_absent = true};
	else
		return false;
	return true;
}

static const Operator *
operator_of_word(const char *word, size_t length)
{
	char name[LONGEST_NAME];

	if (length > sizeof(name))
		return NULL;
	for (size_t i = 0; i < length; i++)
		name[i] = (char) (word[i] >= 'A' && word[i] <= 'Z' ? word[i] | 0x20 : word[i]);
	return operator_find(name, length);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH */
static bool
parse_call(Parser *in, const Operator *op, int *node)
{
	int args[MAX_ARGUMENTS];
	int count = 0;

	TRY(expect(in, '(', "expected arguments"));
	do
		TRY(parse_expression(in, 0, &args[count++]));
	while (count < MAX_ARGUMENTS && accept(in, ','));
	return expect(in, ')', "expected a closing parenthesis") &&
		   graph_add_call(in->cx, in->graph, op, args, count, node);
}

static bool
parse_word(Parser *in, int *node)
{
	size_t length = word_length(in->at, in->end);
	const Operator *op = operator_of_word(in->at, length);
	Attribute attribute;

	if (op == NULL && !attribute_of_word(in->at, length, &attribute))
		return fail_program(in, length > 0 ? "unknown function" : "expected an operand");
	in->at += length;
	return op != NULL ? parse_call(in, op, node)
					  : graph_add_attribute(in->cx, in->graph, &attribute, node);
}

static bool
parse_primary(Parser *in, int *node)
{
	i64 number = 0;

	if (accept(in, '$'))
	{
		TRY(parse_integer(in, 1, in->graph->input_count, "there is no such input", &number));
		*node = (int) number - 1;
		return true;
	}
	if (accept(in, '#'))
	{
		TRY(parse_integer(in, 1, in->name_count, "there is no such value", &number));
		*node = in->names[number - 1];
		return true;
	}
	if (starts_integer(in))
		return parse_integer(in, INT64_MIN, INT64_MAX, "an integer is too large", &number) &&
			   graph_add_attribute(in->cx, in->graph,
								   &(Attribute){.type = PARAMETER_INTEGER, .value = number}, node);
	if (accept(in, '-'))
		return parse_expression(in, symbol_of(&operator_negative)->precedence, node) &&
			   graph_add_call(in->cx, in->graph, &operator_negative, (int[]){*node}, 1, node);
	if (accept(in, '('))
		return parse_expression(in, 0, node) && expect(in, ')', "expected a closing parenthesis");
	return accept(in, '{') ? parse_list(in, node) : parse_word(in, node);
}

static bool
parse_bound(Parser *in, int *node)
{
	if (next_byte(in) != ':' && next_byte(in) != ']')
		return parse_expression(in, 0, node);
	return graph_add_attribute(in->cx, in->graph, &(Attribute){.is_absent = true}, node);
}

/* Reads the brackets that follow `*node`. */
static __attribute__((noinline)) bool
parse_subscripts(Parser *in, int *node)
{
	Attribute is_index = {.type = PARAMETER_LIST};
	int args[FIRST_BOUND + 2 * MAX_RANK] = {*node};
	int *bounds = args + FIRST_BOUND;

	for (; accept(in, '['); bounds += 2)
	{
		TRY(shape_check_rank(in->cx, is_index.list.rank + 1) && parse_bound(in, &bounds[0]));

		bool is_slice = accept(in, ':');

		is_index.list.lengths[is_index.list.rank++] = !is_slice;
		bounds[1] = bounds[0];
		TRY(is_slice ? parse_bound(in, &bounds[1])
					 : graph_add_attribute(in->cx, in->graph, &(Attribute){.is_absent = true},
										   &bounds[0]));
		TRY(expect(in, ']', "expected a closing bracket"));
	}
	return graph_add_attribute(in->cx, in->graph, &is_index, &args[1]) &&
		   graph_add_call(in->cx, in->graph, &operator_subscript, args, (int) (bounds - args),
						  node);
}

static const Symbol *
next_binary_symbol(Parser *in)
{
#define OPERATOR_ADDRESS(name, ...) &operator_##name,
	static const Operator *const candidates[] = {OPERATOR_TABLE(OPERATOR_ADDRESS) NULL};

	for (const Operator *const *op = candidates; *op != NULL; op++)
		if ((*op)->parameter_count == 2 && symbol_of(*op)->text[0] == next_byte(in))
			return symbol_of(*op);
	return NULL;
}

/* Takes only the symbols that bind tighter than `precedence`. */
static bool
parse_expression(Parser *in, int precedence, int *node)
{
	if (++in->depth > MAX_DEPTH)
		return FAIL(in->cx, STATUS_LIMIT, "a program can nest at most %d calls", MAX_CALL_DEPTH);
	TRY(context_continue(in->cx) && parse_primary(in, node));
	TRY(next_byte(in) != '[' || parse_subscripts(in, node));
	for (const Symbol *next;
		 (next = next_binary_symbol(in)) != NULL && next->precedence > precedence;)
	{
		int args[2] = {*node};

		in->at++;
		TRY(parse_expression(in, next->precedence, &args[1]));
		TRY(graph_add_call(in->cx, in->graph, next->op, args, 2, node));
	}
	in->depth--;
	return true;
}
/* NOLINTEND(misc-no-recursion) */

/* Takes "#n =" if that comes next, and n is the next number. */
static bool
accept_definition(Parser *in)
{
	const char *before = in->at;
	i64 number = 0;

	if (in->name_count < MAX_NODES && accept(in, '#') && starts_integer(in) &&
		parse_integer(in, INT64_MIN, INT64_MAX, "", &number) && number == in->name_count + 1 &&
		accept(in, '='))
		return true;
	in->at = before;
	return false;
}

static bool
check_all_is_used(Parser *in, int root)
{
	const Graph *graph = in->graph;
	bool is_used[MAX_NODES] = {false};

	if (graph->nodes[root].kind != NODE_CALL)
		return fail_program(in, "it computes nothing");
	is_used[root] = true;
	for (int edge = 0; edge < graph->edge_count; edge++)
		is_used[graph->edges[edge]] = true;
	for (int node = 0; node < graph->node_count; node++)
		if (!is_used[node] || node > root)
			return fail_program(in, node < graph->input_count ? "an input is not used"
															  : "a value is not used");
	return true;
}

bool
program_parse(Context *cx, Graph *graph, const char *text, size_t length, int input_count)
{
	Parser in;
	int node = NO_NODE;

	in.cx = cx;
	in.graph = graph;
	in.start = in.at = text;
	in.end = text + length;
	in.depth = in.name_count = 0;
	if (length > MAX_PROGRAM_BYTES)
		return FAIL(cx, STATUS_LIMIT, "a program can have at most %d bytes", MAX_PROGRAM_BYTES);
	for (int i = 0; i < input_count; i++)
		TRY(graph_add_input(cx, graph, &node));
	while (accept_definition(&in))
	{
		TRY(parse_expression(&in, 0, &node) && expect(&in, ';', "expected a semicolon"));
		in.names[in.name_count++] = node;
	}
	TRY(parse_expression(&in, 0, &node));
	next_byte(&in);
	if (in.at != in.end)
		return fail_program(&in, "unexpected text");
	graph->root = node;
	return check_all_is_used(&in, node);
}
