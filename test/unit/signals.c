/* The signal operators give a row the same bits in a batch, and keep their plans between rows. */
#include "support/support.h"

#define ROWS 3

/* $1 differs from row to row, $2 is shared, and $3 is a mode. */
static const char *const programs[] = {
	"frames($1, 3, 2, 1)",
	"pad_with($1 + $2[0], 0, 5, 2, $3)",
	"convolve($1, $2[:3], null, 1)",
	"convolve($1, $2)",
	"convolve($2, $1[0][0])",
	"conv2d($1, reshape($2[:36], {3,2,3,2}), 2, 1)",
	"power_spectrum($1)",
	"power_spectrum($1, 1)",
	"irfft($1, -$1, 37)",
	"irfft($1[0][0], $2[:270], 64)",
	"interp($1, sort($2), $2)",
	"resize($1, {3,100})",
	"resize($1, {3,7,5})",
};

static void
check_batch(Context *cx, const char *program, DType dtype)
{
	Operand rows = random_operand(cx, dtype, (Shape){4, {ROWS, 2, 5, 270}}, VALUES_MIXED);
	Operand inputs[] = {random_operand(cx, dtype, (Shape){3, {2, 5, 270}}, VALUES_MIXED),
						random_operand(cx, dtype, (Shape){1, {300}}, VALUES_MIXED),
						{0}};
	int count = count_inputs(program);
	Tensor together;
	Tensor alone;

	operand_set_text(&inputs[2], "reflect", strlen("reflect"), 1);
	inputs[0].tensor.data = rows.tensor.data;
	inputs[0].tensor.stored = NULL;
	inputs[0].is_batched = true;

	Expression *batch = new_expression(cx, program, inputs, count);
	bool is_same = expression_evaluate_batch(cx, batch, ROWS, &together);

	inputs[0].is_batched = false;
	for (size_t row = 0; is_same && row < ROWS; row++)
	{
		inputs[0].tensor.data = tensor_at(&rows.tensor, row * inputs[0].tensor.count);
		is_same =
			evaluate_text(cx, program, inputs, count, &alone) &&
			together.count == ROWS * alone.count &&
			memcmp(alone.data, tensor_at(&together, row * alone.count), tensor_bytes(&alone)) == 0;
	}
	check(is_same, "%s on %s differs in a batch", program, dtype_name(dtype));
	expression_destroy(cx->host, batch);
	context_release(cx, 0);
}

/* Planning allocates, so a second row that needs only its own `allocations` did not plan. */
static void
check_plan_is_kept(Context *cx, const char *program, int allocations)
{
	Operand input = random_operand(cx, DT_f32, (Shape){1, {1009}}, VALUES_MIXED);
	Expression *expression = new_expression(cx, program, &input, 1);
	Tensor result;

	check(expression_evaluate(cx, expression, &result), "%s fails", program);
	fail_allocation_in = allocations + 1;
	check(expression_evaluate(cx, expression, &result), "%s plans again", program);
	fail_allocation_in = 0;
	expression_destroy(cx->host, expression);
	context_release(cx, 0);
}

int
main(void)
{
	static const DType dtypes[] = {DT_i16, DT_f16, DT_f32, DT_f64};
	Host host = test_host();
	Context cx;

	context_start(&cx, &host);
	for (int i = 0; i < COUNT_OF(programs) * COUNT_OF(dtypes); i++)
		check_batch(&cx, programs[i / COUNT_OF(dtypes)], dtypes[i % COUNT_OF(dtypes)]);
	end_test("a batch gives each row its own bits");
	check_plan_is_kept(&cx, "power_spectrum($1)", 1);
	check_plan_is_kept(&cx, "irfft($1, $1, 2000)", 1);
	/* The result, the buffers of direct sums, and the marks of outputs in doubt. */
	check_plan_is_kept(&cx, "convolve($1, $1)", 3);
	end_test("a call site plans once");
	return report_tests();
}
