/* A layer gives the same bits whatever the Host guesses of the next rows, at every level. */
#include "support/support.h"

#define ROWS 240

typedef enum Guesses
{
	GUESS_RIGHT,
	GUESS_WITH_GAPS,
	GUESS_ONE_BIT_OUT,
	GUESS_BEFORE_A_WRITE, /* the rows change after they have been read */
	GUESS_OTHER_WEIGHTS,  /* the weights change from row to row */
	GUESSES_COUNT
} Guesses;

/* Of the weights: around each vector width and each height of a tile. */
static const Shape shapes[] = {{2, {128, 64}}, {2, {85, 101}}, {2, {23, 384}}, {2, {3001, 3}}};

static Guesses guesses;
static size_t guess_count;
static int times_asked;
/* The rows in the order of the calls, and the same with one bit changed in each. */
static Tensor table;
static Tensor nearly;

static size_t
guess(const Tensor *row, const void **data, size_t most)
{
	size_t bytes = tensor_bytes(row);
	size_t index = (size_t) ((char *) row->data - (char *) table.data) / bytes;
	const char *source = guesses == GUESS_ONE_BIT_OUT ? nearly.data : table.data;
	size_t count = LESSER(guess_count, most);

	times_asked++;
	for (size_t i = 0; i < count; i++)
		data[i] = source + (index + (i + 1) * (guesses == GUESS_WITH_GAPS ? 2 : 1)) % ROWS * bytes;
	return count;
}

static void
flip_a_bit(const Tensor *rows, size_t row)
{
	size_t width = rows->count / ROWS;

	*(u16 *) tensor_at(rows, row * width + row % width) ^= 0x8000;
}

static void
scan(Context *cx, Context *plain, const Operand *weights)
{
	i32 width = table.shape.lengths[1];
	Operand operands[] = {{.kind = OPERAND_TENSOR,
						   .tensor = {.dtype = table.dtype, .shape = {1, {width}}, .count = width}},
						  weights[0]};
	Expression *expression = new_expression(cx, "linear($1, $2)", operands, 2);

	for (size_t row = 0; row < ROWS; row++)
	{
		Tensor got;
		Tensor expected;

		if (guesses == GUESS_BEFORE_A_WRITE && row % 4 == 3)
			flip_a_bit(&table, row);
		operands[0].tensor.data = tensor_at(&table, row * (size_t) width);
		operands[1] = weights[guesses == GUESS_OTHER_WEIGHTS ? row / 4 % 2 : 0];
		memcpy(expression->operands, operands, sizeof(operands));
		check(expression_evaluate(cx, expression, &got) &&
				  evaluate_text(plain, "matmul($1, transpose($2))", operands, 2, &expected) &&
				  distance_in_ulps(&got, &expected, 0) == 0,
			  "row %zu by %s%s, with %zu guesses of kind %d", row, dtype_name(table.dtype),
			  shape_text(&weights->tensor.shape).text, guess_count, guesses);
		context_release(cx, 0);
		context_release(plain, 0);
	}
	expression_destroy(cx->host, expression);
}

static void
check_layer(const Kernels *kernels, DType dtype, Shape shape)
{
	Host host = test_host();
	Host guessing = host;
	Memo memos[] = {{.identity = 1}, {.identity = 2}};
	Operand weights[COUNT_OF(memos)];
	Context inputs;
	Context plain;
	Context cx;

	host.kernels = guessing.kernels = kernels;
	guessing.guess_next_rows = guess;
	context_start(&inputs, &host);
	context_start(&plain, &host);
	context_start(&cx, &guessing);
	for (int i = 0; i < COUNT_OF(memos); i++)
	{
		weights[i] = random_operand(&inputs, dtype, shape, VALUES_MIXED);
		weights[i].memo = &memos[i];
	}
	table =
		random_operand(&inputs, dtype, (Shape){2, {ROWS, shape.lengths[1]}}, VALUES_MIXED).tensor;
	check(tensor_from_data(&inputs, dtype, &table.shape, table.data, &nearly), "no memory");
	for (size_t row = 0; row < ROWS; row++)
		flip_a_bit(&nearly, row);
	for (guesses = 0; guesses < GUESSES_COUNT; guesses++)
		for (guess_count = guesses == GUESS_RIGHT ? 0 : 4; guess_count < MAX_BATCH; guess_count++)
		{
			times_asked = 0;
			scan(&cx, &plain, weights);
			if (guesses == GUESS_RIGHT)
				check(times_asked == ROWS / (int) (guess_count + 1), "right guesses went unused");
			else if (guesses == GUESS_ONE_BIT_OUT)
				check(times_asked < ROWS / 50, "wrong guesses were asked for again and again");
		}
	context_release(&inputs, 0);
	check(live_blocks == 0, "a leak");
}

int
main(void)
{
	for (int level = 0; kernels_level(level) != NULL; level++)
	{
		for (int i = 0; i < 2 * COUNT_OF(shapes); i++)
			check_layer(kernels_level(level), i % 2 == 0 ? DT_f32 : DT_f64, shapes[i / 2]);
		end_test(kernels_level(level)->level);
	}
	return report_tests();
}
