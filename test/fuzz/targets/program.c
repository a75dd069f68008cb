/*
 * Fuzzes the programs of tensor_fused(). An input is a Choices and then a program's text. It is run
 * on two sets of operands, and a plan that is reused or streamed must give what a new one gives.
 */
#include "fuzz/fuzz.h"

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

/* Whatever SQL can pass in that role. The kind is the same in each round, as a SQL type is. */
static void
choose_operand(Context *cx, char role, bool number, Choice choice, Operand *operand)
{
	static const i32 flags[] = {0, 1, -1, 4, 12 << 26, (2 << 26) + 4, INT32_MIN, INT32_MAX};
	Shape shape = shapes[choice.variety % COUNT_OF(shapes)];
	DType dtype = (DType) (choice.dtype % DTYPE_COUNT);
	Number value = chosen_number(choice);

	random_restart(choice.dtype);
	if (role_is_optional(role) && choice.variety % 2 == 1)
		operand->kind = OPERAND_ABSENT;
	else if (role == 'd' || role == 'e')
		operand_set_option(operand, dtype);
	else if (role == 'f')
		operand_set_option(operand, flags[choice.variety % COUNT_OF(flags)]);
	else if (role == 'a')
	{
		operand->kind = OPERAND_OPTION;
		operand->tensor.shape = shape;
	}
	else if (!role_is_tensor(role) || (role == 'T' && number))
		operand_set_number(operand, &value);
	else
	{
		shape.lengths[0] = abs(shape.lengths[0]);
		operand->kind = OPERAND_TENSOR;
		operand->tensor =
			random_operand(cx, dtype, shape, (Values) (choice.dtype / DTYPE_COUNT % 3)).tensor;
		operand->tensor.data = role == 's' ? NULL : operand->tensor.data;
	}
}

static void
choose_operands(Context *cx, const Choices *choices, int round, Expression *expression)
{
	for (int i = 0; i < expression->program.input_count; i++)
		choose_operand(cx, expression->program.roles[i], choices->rounds[0][i].variety >= 192,
					   choices->rounds[round][i], &expression->operands[i]);
}

static bool
compare_plans(Context *cx, const Choices *choices, Expression *used, Expression *fresh)
{
	Tensor expected;
	Tensor got;
	Stream stream;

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
	MUST(expression_open(cx, used, &stream) && stream_build(cx, &stream, &got));
	INSIST(distance_in_ulps(&got, &expected, 0) == 0);
	return expected.count > 20 || round_trip(cx, &expected);
}

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	Choices choices = {0};
	size_t start = LESSER(size, sizeof(choices));
	Program program;
	Expression *used = NULL;
	Expression *fresh = NULL;

	memcpy(&choices, data, start);
	TRY(program_parse(cx, &program, (const char *) data + start, size - start,
					  choices.input_count % (INPUTS + 1)));
	INSIST(expression_create(cx, NULL, &program, &used));
	INSIST(expression_create(cx, NULL, &program, &fresh));

	bool worked = compare_plans(cx, &choices, used, fresh);

	expression_destroy(cx->host, used);
	expression_destroy(cx->host, fresh);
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

	for (const char *at = text; (at = strchr(at, '$')) != NULL; at++)
		seed.choices.input_count = (u8) GREATER(seed.choices.input_count, at[1] - '0');
	for (int i = 0; i < INPUTS; i++)
		seed.choices.rounds[1][i].dtype = DT_f32;
	add_seed(&seed, sizeof(Choices) + (size_t) snprintf(seed.text, sizeof(seed.text), "%s", text));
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
	};

	for (int i = 0; i < COUNT_OF(programs); i++)
		add_program(programs[i]);
	for (int operation = 0; operation < OPERATION_COUNT; operation++)
		add_program(operation_text(operation));
	return true;
}
