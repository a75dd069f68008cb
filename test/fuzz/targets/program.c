/*
 * Fuzzes the programs of tensor_fused(). An input is a Choices and then a program's text. It is run
 * on two sets of operands, and a plan that is reused must give what a new one gives.
 */
#include "fuzz/fuzz.h"
#include "support/models.h"

#include "core/ops/features/codes.h"

#include <stdio.h>
#include <stdlib.h>

#define INPUTS 5

typedef struct Choice
{
	u8 dtype;
	u8 variety;
} Choice;

typedef struct Choices
{
	u8 input_count;
	Choice rounds[2][INPUTS];
} Choices;

static const Shape shapes[] = {
	{2, {2, 2}},	{0},
	{1, {2}},		{1, {1}},
	{2, {2, 1}},	{2, {1, 0}},
	{2, {0, 2}},	{2, {2, 3}},
	{3, {3, 2, 2}}, {3, {2, 0, 1}},
	{2, {1100, 2}}, {1, {-1}},
	{2, {1, 1}},	{16, {2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}}};

static Number
chosen_number(Choice choice)
{
	static const i64 integers[] = {1, 0, -1, 300, INT64_MIN, INT64_MAX};
	static const f64 reals[] = {0.5, -0.0, NAN, INFINITY, 1e308, -3};

	return choice.dtype % 2 == 0 ? number_from_i64(integers[choice.dtype / 2 % COUNT_OF(integers)])
								 : number_from_f64(reals[choice.dtype / 2 % COUNT_OF(reals)]);
}

/* Whatever SQL can pass for that type. The kind is the same in each round, as a SQL type is. */
static void
choose_operand(Context *cx, ParameterType type, bool number, Choice choice, Operand *operand)
{
	static const i64 integers[] = {
		0, 1, -1, 4, 12 << 26, (2 << 26) + 4, INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX};
	static const char *const texts[] = {"...",	   "ij,jk", "ii->i",   "...i,...i", "i,ij,j->",
										"",		   "a-",	"same",	   "valid",		"linear",
										"nearest", "edge",	"reflect", "wrap"};
	static const u32 positions[] = {2, 0, 2};
	static Codes codes[] = {{positions, 0}, {positions, 3}};
	int text = choice.variety % COUNT_OF(texts);
	Shape shape = shapes[choice.variety % COUNT_OF(shapes)];
	DType dtype = (DType) (choice.dtype % DTYPE_COUNT);
	Number value = chosen_number(choice);

	random_restart(choice.dtype);
	if (type == PARAMETER_DTYPE)
		operand_set_option(operand, dtype);
	else if (type == PARAMETER_FLAG)
		operand_set_option(operand, choice.variety % 2);
	else if (type == PARAMETER_INTEGER)
		operand_set_option(operand, integers[choice.variety % COUNT_OF(integers)]);
	else if (type == PARAMETER_CATEGORIES)
		operand_set_option(operand, 3 + choice.variety % 2);
	else if (parameter_takes_codes(type))
		operand_set_codes(operand, &codes[choice.variety % 2]);
	else if (type == PARAMETER_LIST)
		operand_set_list(operand, &shape);
	else if (type == PARAMETER_MODEL)
		operand_set_model(operand, sample_model((ModelKind) (choice.variety % MODEL_KIND_COUNT)));
	else if (type == PARAMETER_TEXT)
		operand_set_text(operand, texts[text], strlen(texts[text]), text);
	else if (type == PARAMETER_NUMBER || (number && type != PARAMETER_FEATURE))
		operand_set_number(operand, &value);
	else
	{
		shape.lengths[0] = abs(shape.lengths[0]);
		operand->kind = OPERAND_TENSOR;
		operand->tensor =
			random_operand(cx, dtype, shape, (Values) (choice.dtype / DTYPE_COUNT % 3)).tensor;
		operand->tensor.data = type == PARAMETER_HEADER ? NULL : operand->tensor.data;
	}
}

static void
choose_operands(Context *cx, const Choices *choices, int round, Expression *expression)
{
	const Graph *graph = &expression->graph;

	for (int i = 0; i < graph->input_count; i++)
	{
		bool nulls[INPUTS] = {false};
		bool is_null = false;

		choose_operand(cx, graph->nodes[i].input.type, choices->rounds[0][i].variety >= 192,
					   choices->rounds[round][i], &expression->operands[i]);
		nulls[i] = true;
		if (choices->rounds[round][i].dtype >= 128 &&
			graph_propagate_nulls(cx, graph, nulls, &is_null) && !is_null)
			expression->operands[i].kind = OPERAND_ABSENT;
	}
}

static bool
compare_plans(Context *cx, const Choices *choices, Expression *used, Expression *fresh)
{
	Tensor expected;
	Tensor got;

	choose_operands(cx, choices, 0, used);
	(void) expression_evaluate(cx, used, &got);
	choose_operands(cx, choices, 1, used);
	choose_operands(cx, choices, 1, fresh);
	if (!expression_evaluate(cx, fresh, &expected))
	{
		INSIST(is_starved(cx) || !expression_evaluate(cx, used, &got));
		return !is_starved(cx);
	}
	MUST(expression_evaluate(cx, used, &got));
	INSIST(distance_in_ulps(&got, &expected, 0) == 0);
	return expected.count > 20 || expected.stored == NULL || round_trip(cx, &expected);
}

static bool
run_graph(Context *cx, const Choices *choices, const Graph *graph)
{
	Expression *used = NULL;
	Expression *fresh = NULL;

	TRY(expression_create(cx, NULL, graph, &used));
	INSIST(expression_create(cx, NULL, graph, &fresh));

	bool worked = compare_plans(cx, choices, used, fresh);

	expression_destroy(cx->host, used);
	expression_destroy(cx->host, fresh);
	return worked;
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	Choices choices = {0};
	size_t start = LESSER(size, sizeof(choices));
	Graph graph = graph_start(NULL);

	memcpy(&choices, data, start);

	bool worked = program_parse(cx, &graph, (const char *) data + start, size - start,
								choices.input_count % (INPUTS + 1)) &&
				  run_graph(cx, &choices, &graph);

	graph_release(cx->host, &graph);
	return worked;
}

static void
add_program(const char *text)
{
	struct
	{
		Choices choices;
		char text[100];
	} seed = {0};

	seed.choices.input_count = (u8) count_inputs(text);
	for (int i = 0; i < INPUTS; i++)
		seed.choices.rounds[1][i].dtype = DT_f32;
	add_seed(&seed, sizeof(Choices) + (size_t) snprintf(seed.text, sizeof(seed.text), "%s", text));
}

/* A call whose arguments are all inputs. */
static void
add_operator(const Operator *op)
{
	char text[100];
	int length = snprintf(text, sizeof(text), "%s($1", op->name);

	for (int i = 1; i < op->parameter_count; i++)
		length +=
			snprintf(text + length, sizeof(text) - (size_t) length, ", $%d", LESSER(i + 1, INPUTS));
	(void) snprintf(text + length, sizeof(text) - (size_t) length, ")");
	add_program(text);
}

bool
fuzz_seeds(Context *cx)
{
	static const char *const programs[] = {
		"-($1 - $2) * $2 + $2 ^ $3 / $1",
		"astype($1 + $1, float16) - astype($1, $2, $3)",
		"coerce($1 * $1, $2, $3)",
		"fill_like($1, $2, int8) + full_like(exp($1), $2, $3)",
		"zeros_like($1) + ones_like($2 + $2, bool)",
		"matmul(transpose($1), transpose($2, $3)) * $1",
		"relu(gemm($1, $2, $3, $4, $5))",
		"linear(tanh(linear($1, $2, $3)), $2)",
		"outer_product($1, abs($2)) + $3",
		"#1 = softmax($1[0][1:]); argmax(#1 * #1) / reshape($2, {-1,2})",
		"stack($1, $1 - norm($1), -1)[$2:][:$2]",
	};

	for (int i = 0; i < COUNT_OF(programs); i++)
		add_program(programs[i]);
	for (int i = 0; i < operator_count; i++)
		add_operator(operators[i]);
	return true;
}
