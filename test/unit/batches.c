/* A batch gives each row the bits that the row gets alone, or else fails. */
#include "support/support.h"

#include <stdlib.h>

/* $1 and $3 differ from row to row, and are vectors. $2 is a square matrix that all rows share. */
static const char *const programs[] = {
	"linear($1, $2)",
	"matmul($2, $1)",
	"matmul($1, transpose($2))",
	"linear($1, $2[:3]) * norm($3)",
	"linear(relu(linear($1, $2, $2[0])), $2) + $3",
	"argmax(softmax(linear($1, $2) - $3))",
	"matmul($1, $3) * $2[0]",
	"outer_product($1, $3) + $2",
	"layer_norm($1) * l2_normalize($3) / reduce_max($2)",
	"reduce_std($1 * $2[0]) - reduce_median($3)",
	"reduce_sum_along($1 * $2, {0}) + reduce_mean_along($2 * $3, {-1})",
	"if_else(less($1, $2[0]), cumsum($1), sort($3))",
	"concat(diff($1), $2[0])",
	"stack($1, $2[-1], roll($3, 2, 0), -1)",
	"take($2, argmin($1)) - flip($1, 0)",
	"take($1, argsort($2[0])[:2])",
	"one_hot(bucketize($1, sort($2[0])[:3]), 4)",
	"bucketize(fill_nan(sqrt($1), $2[0]), sort($2))",
	"scatter_add($1, argsort($3)[:2], $2[0][:2])",
	"reduce_quantiles($1 * $2, sigmoid($3[:2]), 1)",
	"pad($1, 0, 1, 2, reduce_min($2))[1:]",
	"diag($1) + astype($2, float16) + ones_like($3)",
	"take_along_axis($1, argsort($3), 0) + $2",
};

static const i32 lengths[] = {4, 17, 70};
static const size_t row_counts[] = {1, 2, 7, 100};

/* Whether the batch worked. */
static bool
compare_rows(Context *cx, const char *text, Operand *inputs, size_t rows)
{
	int count = count_inputs(text);
	Tensor batch;
	bool worked = evaluate_batch_text(cx, text, inputs, count, rows, &batch);

	for (size_t row = 0; worked && row < rows; row++)
	{
		int mark = cx->held_count;
		Operand alone[] = {inputs[0], inputs[1], inputs[2]};
		Tensor expected;

		for (int i = 0; i < COUNT_OF(alone); i += 2)
		{
			alone[i].is_batched = false;
			alone[i].tensor.data = tensor_at(&alone[i].tensor, row * alone[i].tensor.count);
		}
		check(evaluate_text(cx, text, alone, count, &expected) && expected.dtype == batch.dtype &&
				  expected.count * rows == batch.count &&
				  memcmp(expected.data, tensor_at(&batch, row * expected.count),
						 tensor_bytes(&expected)) == 0,
			  "%s on %s%s differs in row %zu of %zu", text, dtype_name(inputs[0].tensor.dtype),
			  shape_text(&inputs[0].tensor.shape).text, row, rows);
		context_release(cx, mark);
	}
	return worked;
}

static void
compare_program(Context *cx, const char *text)
{
	static const DType dtypes[] = {DT_f32, DT_f64, DT_f16, DT_i16};

	for (int i = 0; i < COUNT_OF(dtypes) * COUNT_OF(lengths) * COUNT_OF(row_counts); i++)
	{
		DType dtype = dtypes[i % COUNT_OF(dtypes)];
		i32 length = lengths[i / COUNT_OF(dtypes) % COUNT_OF(lengths)];
		size_t rows = row_counts[i / COUNT_OF(dtypes) / COUNT_OF(lengths)];
		CachedOperand cached = new_cached_operand(1);
		Operand inputs[] = {random_rows(cx, dtype, (Shape){1, {length}}, rows),
							random_operand(cx, dtype, (Shape){2, {length, length}}, VALUES_MIXED),
							random_rows(cx, dtype, (Shape){1, {length}}, rows)};

		inputs[1].cached = random_bits() % 2 == 0 ? &cached : NULL;

		bool worked = compare_rows(cx, text, inputs, rows);

		check(worked || dtype != DT_f32, "%s was not batched: %s", text, cx->error.message);
		conversions_release(cx->host, &cached);
		context_release(cx, 0);
	}
}

int
main(void)
{
	Host host = test_host();
	Context cx;

	context_start(&cx, &host);
	for (int i = 0; i < COUNT_OF(programs); i++)
		compare_program(&cx, programs[i]);
	check(live_blocks == 0, "%ld blocks leaked", live_blocks);
	end_test("a batch changes no bit");
	return report_tests();
}
