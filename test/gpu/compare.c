/* Every kind of offloaded work against the CPU. */
#include "gpu/check.h"

#include "core/offload/offload.h"

#include <stdio.h>

#define SMALL_BUDGET ((size_t) 4 << 20)
#define LARGE_BUDGET ((size_t) 1 << 30)
/* CUDA's functions are within 4 ULP and SLEEF's within 3.5, so they can be this far apart. */
#define MATHS_ULPS 8

#define IS_MATHS(name, arity, rule, dtypes, ...) IF_MATHS_##dtypes(MATHS_ENTRY, OP_##name)
#define MATHS_ENTRY(code) [code] = true,
static const bool is_maths[OPERATION_COUNT] = {OPERATION_TABLE(IS_MATHS)};

/* Holds the operands of the case at hand. */
static Context inputs;

static Operand
array(DType dtype, Shape shape, Values values)
{
	return random_operand(&inputs, dtype, shape, values);
}

static Operand
number(f64 value)
{
	Operand operand = {.kind = OPERAND_NUMBER};

	operand.number =
		value == (f64) (i64) value ? number_from_i64((i64) value) : number_from_f64(value);
	return operand;
}

static Operand
flag(bool value)
{
	Operand operand = {0};

	operand_set_option(&operand, value);
	return operand;
}

/* The same result within `ulps`, or the same error; and a result must have come from the GPU. */
static void
agree(const char *text, const Operand *operands, int count, f64 ulps, f64 scale)
{
	Context on_cpu;
	Context on_gpu;
	Tensor expected;
	Tensor got;
	Gpu before = gpu;
	const char *dtype = dtype_name(operands[0].tensor.dtype);

	context_start(&on_cpu, &cpu_host);
	context_start(&on_gpu, &gpu_host);

	bool cpu_worked = evaluate_text(&on_cpu, text, operands, count, &expected);
	bool gpu_worked = evaluate_text(&on_gpu, text, operands, count, &got);

	if (cpu_worked && gpu_worked)
	{
		f64 distance = distance_in_ulps(&got, &expected, scale);

		check(distance <= ulps && gpu.offloads > before.offloads &&
				  gpu.fallbacks == before.fallbacks,
			  "%s on %s%s: %g ULP apart, %d offloads", text, dtype, shape_text(&got.shape).text,
			  distance, (int) (gpu.offloads - before.offloads));
	}
	else
		check(on_cpu.error.status == on_gpu.error.status &&
				  strcmp(on_cpu.error.message, on_gpu.error.message) == 0,
			  "%s on %s: \"%s\" but on the CPU \"%s\"", text, dtype,
			  gpu_worked ? "" : on_gpu.error.message, cpu_worked ? "" : on_cpu.error.message);
	context_release(&on_cpu, 0);
	context_release(&on_gpu, 0);
	context_release(&inputs, 0);
}

static void
compare_operations(i32 size)
{
	for (int operation = 0; operation < OPERATION_COUNT; operation++)
		for (DType dtype = 0; dtype < DTYPE_COUNT; dtype++)
			for (Values values = 0; values <= VALUES_ANY; values++)
			{
				Shape shape = {1, {(i32) (random_bits() % 300) + 100 * size * size}};
				Operand operands[MAX_ARITY];

				for (int i = 0; i < MAX_ARITY; i++)
					operands[i] = array(dtype, shape, values);
				if (operation == OP_around)
					operands[1] = number(values - 1.0);
				if (operation == OP_nan_to_num)
					operands[2] = operands[3] = number(3);
				/* The tail of gelu magnifies rounding, so its bound is at its input's size. */
				agree(operation_text(operation), operands, operation_info[operation].arity,
					  is_maths[operation] ? MATHS_ULPS : 0, operation == OP_gelu ? 1 : 0);
			}
	end_test("every operation on every dtype");
}

static void
compare_pairs_of_dtypes(i32 size)
{
	char text[64];

	for (int pair = 0; pair < DTYPE_COUNT * DTYPE_COUNT * 3; pair++)
	{
		DType from = (DType) (pair % DTYPE_COUNT);
		DType to = (DType) (pair / DTYPE_COUNT % DTYPE_COUNT);
		Values values = (Values) (pair / (DTYPE_COUNT * DTYPE_COUNT));
		Shape shape = {1, {257 * size}};

		(void) snprintf(text, sizeof(text), "astype($1, %s, $2)", dtype_name(to));
		agree(text, (Operand[]){array(from, shape, values), flag(false)}, 2, 0, 0);
		agree(text, (Operand[]){array(from, shape, values), flag(true)}, 2, 0, 0);
		agree("($1 + $2) * $2 / $1",
			  (Operand[]){array(from, shape, values), array(to, shape, values)}, 2, 0, 0);
		agree("less($1, $2)", (Operand[]){array(from, shape, values), array(to, shape, values)}, 2,
			  0, 0);
	}
	end_test("casts and promotion for every pair of dtypes");
}

static void
compare_broadcasts(i32 size)
{
	const Shape pairs[][2] = {
		{{2, {9000 * size, 3}}, {1, {3}}},
		{{2, {40 * size, 1}}, {1, {3001}}},
		{{4, {3, 1, 50 * size, 7}}, {3, {31, 1, 7}}},
		{{2, {2, 70001 * size}}, {1, {70001 * size}}},
		{{1, {100003 * size}}, {0, {0}}},
	};

	for (int i = 0; i < COUNT_OF(pairs); i++)
		for (DType dtype = i % 2; dtype < DTYPE_COUNT; dtype += (size > 1 ? 1 : 4))
		{
			Operand operands[] = {array(dtype, pairs[i][0], VALUES_SMALL),
								  array(dtype, pairs[i][1], VALUES_SMALL), number(100), number(0.5),
								  number(3)};

			agree("($3 - $1 - $2) * $4 + fill_like($1, $5)", operands, COUNT_OF(operands), 0, 0);
		}

	Operand late = array(DT_i32, (Shape){1, {200000 * size}}, VALUES_SMALL);

	((i32 *) late.tensor.data)[late.tensor.count - 1] = INT32_MAX;
	agree("($1 + $1) - $1", &late, 1, 0, 0);
	agree("fill_like($1, $2, float16) + $1",
		  (Operand[]){array(DT_u8, pairs[4][0], VALUES_SMALL), number(0.1)}, 2, 0, 0);
}

static void
compare_products(i32 size)
{
	const struct
	{
		const char *text;
		Shape a;
		Shape b;
		i32 depth;
	} cases[] = {
		{"matmul($1, $2) * $3", {2, {37, 53}}, {2, {53, 29}}, 53},
		{"$3 * matmul(transpose($1), transpose($2))", {2, {53, 37}}, {2, {29, 53}}, 53},
		{"linear($1, $2, $3)", {1, {384}}, {2, {128, 384}}, 384},
		{"matmul($1, $2) + $3", {2, {128, 384}}, {1, {384}}, 384},
		{"matmul($1, $2) + $3", {4, {5, 1, 6, 7}}, {3, {4, 7, 3}}, 7},
		{"matmul($1, $2) + $3", {3, {900 * size, 4, 5}}, {3, {900 * size, 5, 6}}, 5},
		{"matmul($1, $2) + $3", {2, {8, 9}}, {3, {300, 9, 10}}, 9},
		{"outer_product($1, $2) + $3", {1, {300}}, {1, {70 * size}}, 1},
		{"matmul($1, $2) + $3", {2, {2, 70001}}, {2, {70001, 2}}, 70001},
		{"linear($1, $2) - $3", {2, {270 * size, 190}}, {2, {260 * size, 190}}, 190},
		{"matmul(transpose($1), $2) - $3",
		 {2, {90 * size, 270}},
		 {2, {90 * size, 260 * size}},
		 90 * size},
	};

	for (int i = 0; i < COUNT_OF(cases); i++)
		for (DType dtype = size > 1 || i < 2 ? 0 : DT_f32; dtype < DTYPE_COUNT; dtype++)
		{
			Operand operands[] = {array(dtype, cases[i].a, VALUES_MIXED),
								  array(dtype, cases[i].b, VALUES_MIXED), number(2)};

			/* Terms are below 100, and errors of rounding add up like a random walk. */
			agree(cases[i].text, operands, 3, 16,
				  100 * sqrt(cases[i].depth) * log2(cases[i].depth + 1));
		}
}

static void
compare_reduction(GpuReduction how, DType dtype)
{
	Operand x = array(dtype, (Shape){3, {(i32) how.outer, (i32) how.length, (i32) how.inner}},
					  VALUES_MIXED);
	Context cx;
	Tensor unused;
	Tensor whole = {0};
	f64 *got = NULL;
	bool done = false;

	/* One NaN, which must reach its own result and no other. */
	kernels_cast(cpu_host.kernels, tensor_at(&x.tensor, 0), dtype,
				 &(f64){how.outer * how.inner > 1 ? NAN : 0}, DT_f64, 1);
	context_start(&cx, &gpu_host);

	Expression *expression = new_expression(&cx, "$1 * $1 - $1", &x, 1);

	check(evaluate_text(&inputs, "$1 * $1 - $1", &x, 1, &whole) &&
			  expression_evaluate(&cx, expression, &unused) &&
			  ALLOCATE(&cx, got, how.outer * how.inner) &&
			  offload_reduction(&cx, &expression->plans[expression->graph.root].runner->pass, &how,
								got, &done) &&
			  done,
		  "a reduction was not offloaded");
	for (size_t at = 0; done && at < how.outer * how.inner; at++)
	{
		long double expected = how.fold == GPU_SUM ? 0 : how.fold == GPU_MIN ? INFINITY : -INFINITY;

		for (size_t row = 0; row < how.length && !isnan(expected); row++)
		{
			long double value =
				element_value(dtype, whole.data,
							  (at / how.inner * how.length + row) * how.inner + at % how.inner);

			expected = how.fold == GPU_SUM || isnan(value) ? expected + value
					   : how.fold == GPU_MIN			   ? fminl(expected, value)
														   : fmaxl(expected, value);
		}
		check(isnan(expected) ? isnan(got[at])
							  : fabsl(got[at] - expected) <= 1e-13 * (f64) how.length,
			  "fold %d of [%zu,%zu,%zu] gave %g for %Lg", how.fold, how.outer, how.length,
			  how.inner, got[at], expected);
	}
	expression_destroy(cx.host, expression);
	context_release(&cx, 0);
	context_release(&inputs, 0);
}

static void
compare_reductions(size_t size)
{
	const size_t views[][3] = {{1, 1, 1},			{1, 70001 * size, 1},
							   {30 * size, 385, 1}, {1, 100 * size, 384},
							   {3, 5000, 7},		{2000, 3, 2}};

	for (int i = 0; i < COUNT_OF(views); i++)
		for (GpuFold fold = GPU_SUM; fold <= GPU_MAX; fold++)
			compare_reduction((GpuReduction){fold, views[i][0], views[i][1], views[i][2], 0},
							  (DType) (DT_f16 + (i + fold) % 4));
}

static void
check_repeated_operands(void)
{
	const char *const texts[] = {"linear($1, $2)", "$1 * $2"};

	for (int i = 0; i < COUNT_OF(texts); i++)
		for (int round = 0; round < 4; round++)
		{
			static u64 identities;
			CachedOperand cached = {.identity = identities += round % 2 == 0};
			u64 before = gpu.bytes_in;

			random_restart(cached.identity);

			Operand weights = array(DT_f32, (Shape){2, {64, 500}}, VALUES_SMALL);

			weights.cached = &cached;
			random_restart(100 + (u64) round);
			agree(texts[i], (Operand[]){array(DT_f32, (Shape){1, {500}}, VALUES_SMALL), weights}, 2,
				  32, 0);
			check((gpu.bytes_in - before >= tensor_bytes(&weights.tensor) * (size_t) (1 + i)) ==
					  (round % 2 == 0),
				  "%s sent %d bytes in round %d", texts[i], (int) (gpu.bytes_in - before), round);
		}
	end_test("a repeated operand is sent once, and a changed one again");
}

/* $1 and $4 differ from row to row. `calls` is how many times the work goes to the device. */
static void
compare_chain(const char *text, DType dtype, size_t rows, u64 calls)
{
	Operand operands[] = {random_rows(&inputs, dtype, (Shape){1, {24}}, rows),
						  array(dtype, (Shape){2, {40, 24}}, VALUES_MIXED),
						  array(dtype, (Shape){1, {40}}, VALUES_MIXED),
						  random_rows(&inputs, dtype, (Shape){0}, rows)};
	Gpu before = gpu;
	Context cx;
	Tensor expected;
	Tensor got;

	context_start(&cx, &gpu_host);
	check(evaluate_batch_text(&inputs, text, operands, count_inputs(text), rows, &expected) &&
			  evaluate_batch_text(&cx, text, operands, count_inputs(text), rows, &got) &&
			  distance_in_ulps(&got, &expected, 1e5) <= 16,
		  "%s on %zu rows of %s differs", text, rows, dtype_name(dtype));
	check(gpu.offloads - before.offloads == calls, "%s took %d calls", text,
		  (int) (gpu.offloads - before.offloads));
	context_release(&cx, 0);
	context_release(&inputs, 0);
}

static void
compare_chains(i32 size)
{
	const size_t row_counts[] = {1, 7, 1500 * (size_t) size};

	for (int i = 0; i < COUNT_OF(row_counts); i++)
	{
		DType dtype = i == 1 ? DT_f64 : DT_f32;
		size_t rows = row_counts[i];

		compare_chain("matmul(relu(linear($1 * $4, $2, $3)), $2) + $1", dtype, rows, 1);
		compare_chain("linear(linear($1, $2), transpose(-$2))", dtype, rows, 2);
		compare_chain("#1 = linear($1, $2, $3); concat(matmul(abs(#1), $2), #1)", dtype, rows, 1);
		compare_chain("matmul(flip(linear($1, $2), 0) + $3, $2)", dtype, rows, 2);
	}
}

void
compare_with_cpu(i32 size)
{
	context_start(&inputs, &cpu_host);
	compare_operations(size);
	compare_pairs_of_dtypes(size);
	for (int tight = 0; tight <= 1; tight++)
	{
		gpu.budget = tight ? SMALL_BUDGET : LARGE_BUDGET;
		compare_broadcasts(size);
		end_test(tight ? "broadcasts, numbers and fills in 4 MB" : "broadcasts, numbers and fills");
		compare_products(size);
		end_test(tight ? "products in 4 MB" : "products");
		compare_chains(size);
		end_test(tight ? "chains in 4 MB" : "chains");
		compare_reductions((size_t) size);
		check(gpu_bytes_held(&gpu) <= gpu.budget, "%zu bytes are held", gpu_bytes_held(&gpu));
		end_test(tight ? "reductions in 4 MB" : "reductions");
	}
	gpu.budget = LARGE_BUDGET;
	check_repeated_operands();
}
