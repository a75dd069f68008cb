/* Seeded tensors, evaluating a program's text, and comparing results. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

static u64 state = 1;

void
random_restart(u64 seed)
{
	state = seed * 2 + 1;
}

/* xorshift64* */
u64
random_bits(void)
{
	state ^= state >> 12;
	state ^= state << 25;
	state ^= state >> 27;
	return state * 0x2545f4914f6cdd1d;
}

static void
require(const Context *cx, bool worked)
{
	if (!worked)
	{
		printf("setting up a test failed: %s\n", cx->error.message);
		exit(2);
	}
}

static void
random_element(const Kernels *kernels, DType dtype, Values values, void *out)
{
	static const f64 edges[] = {0,		   -0.0, 1,		-1,		 2,	   0.5,	   INFINITY,
								-INFINITY, NAN,	 65504, 0x1p-24, 88.9, -709.9, 1e38};
	u64 bits = random_bits();
	f64 value = 1 + 9 * (f64) (bits >> 11) * 0x1p-53;

	if (values == VALUES_MIXED || (values == VALUES_ANY && bits % 4 == 0))
		value *= (bits >> 2) % 16 == 0 ? 0 : (bits >> 6) % 2 == 0 ? 1 : -1;
	else if (values == VALUES_ANY && bits % 4 == 1)
		value = edges[(bits >> 2) % COUNT_OF(edges)];
	else if (values == VALUES_ANY)
	{
		bits = dtype == DT_b8 ? bits >> 63 : random_bits();
		memcpy(out, &bits, dtype_size(dtype));
		return;
	}
	kernels_cast(kernels, out, dtype, &value, DT_f64, 1);
}

Operand
random_operand(Context *cx, DType dtype, Shape shape, Values values)
{
	Operand operand = {.kind = OPERAND_TENSOR};

	require(cx, tensor_new(cx, dtype, &shape, &operand.tensor));
	for (size_t i = 0; i < operand.tensor.count; i++)
		random_element(cx->host->kernels, dtype, values, tensor_at(&operand.tensor, i));
	return operand;
}

Operand
random_rows(Context *cx, DType dtype, Shape shape, size_t rows)
{
	Tensor row = {.dtype = dtype, .shape = shape, .count = shape_count(&shape)};

	row.data =
		random_operand(cx, dtype, tensor_of_rows(&row, rows).shape, VALUES_MIXED).tensor.data;
	return (Operand){.kind = OPERAND_TENSOR, .is_batched = true, .tensor = row};
}

int
count_inputs(const char *text)
{
	int count = 0;

	for (const char *at = text; (at = strchr(at, '$')) != NULL; at++)
		count = GREATER(count, at[1] - '0');
	return count;
}

bool
parse_expression_text(Context *cx, const char *text, int input_count, Expression **made)
{
	Graph graph = graph_start(NULL);
	bool worked = program_parse(cx, &graph, text, strlen(text), input_count) &&
				  expression_create(cx, NULL, &graph, made);

	graph_release(cx->host, &graph);
	return worked;
}

static bool
reserve_anything(CachedOperand *cached, size_t bytes)
{
	return true;
}

CachedOperand
new_cached_operand(u64 identity)
{
	return (CachedOperand){.identity = identity, .reserve = reserve_anything};
}

static bool
make_expression(Context *cx, const char *text, const Operand *inputs, int count, Expression **made)
{
	TRY(parse_expression_text(cx, text, count, made));
	for (int i = 0; i < count; i++)
	{
		(*made)->operands[i] = inputs[i];
		if (inputs[i].kind == OPERAND_NUMBER)
			operand_set_number(&(*made)->operands[i], &inputs[i].number);
	}
	return true;
}

Expression *
new_expression(Context *cx, const char *text, const Operand *inputs, int count)
{
	Expression *expression = NULL;

	require(cx, make_expression(cx, text, inputs, count, &expression));
	return expression;
}

bool
evaluate_text(Context *cx, const char *text, const Operand *inputs, int count, Tensor *result)
{
	Expression *expression = NULL;

	TRY(make_expression(cx, text, inputs, count, &expression));

	bool worked = expression_evaluate(cx, expression, result) &&
				  (result->stored != NULL ||
				   tensor_from_data(cx, result->dtype, &(Shape){0}, result->data, result));

	expression_destroy(cx->host, expression);
	return worked;
}

bool
evaluate_batch_text(Context *cx, const char *text, const Operand *inputs, int count, size_t rows,
					Tensor *result)
{
	Expression *expression = NULL;

	TRY(make_expression(cx, text, inputs, count, &expression));

	bool worked = expression_evaluate_batch(cx, expression, rows, result);

	expression_destroy(cx->host, expression);
	return worked;
}

const char *
operation_text(int operation)
{
	static char text[64];

	(void) snprintf(text, sizeof(text), "%s(%.*s)", operation_info[operation].name,
					4 * operation_info[operation].arity - 2, "$1, $2, $3, $4");
	return text;
}

f64
distance_in_ulps(const Tensor *got, const Tensor *expected, f64 scale)
{
	static const struct
	{
		int digits;
		int lowest_exponent;
	} formats[] = {
		[DT_f16] = {11, -14}, [DT_bf16] = {8, -126}, [DT_f32] = {24, -126}, [DT_f64] = {53, -1022}};
	DType dtype = expected->dtype;
	f64 worst = 0;

	if (got->dtype != dtype || !shape_equal(&got->shape, &expected->shape))
		return INFINITY;
	for (size_t i = 0; i < got->count; i++)
	{
		if (memcmp(tensor_at(got, i), tensor_at(expected, i), dtype_size(dtype)) == 0)
			continue;

		long double a = element_value(dtype, got->data, i);
		long double b = element_value(dtype, expected->data, i);

		if (isnan(a) && isnan(b))
			continue;
		if (!dtype_is_float(dtype) || !isfinite(a) || !isfinite(b))
			return INFINITY;

		int exponent = GREATER(ilogbl(fmaxl(fabsl(b), scale)), formats[dtype].lowest_exponent);

		/* Zeros of unlike sign are half a unit apart. */
		worst = fmax(worst,
					 fmax(0.5, (f64) ldexpl(fabsl(a - b), formats[dtype].digits - 1 - exponent)));
	}
	return worst;
}
