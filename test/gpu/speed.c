/* Where the GPU starts to win for each kind of work, transfers included, and how `auto` fares. */
#include "gpu/check.h"

#include "core/base/blas.h"

#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 11

typedef enum Mode
{
	MODE_OFF,
	MODE_FORCE,
	MODE_AUTO,
	MODE_COUNT
} Mode;

typedef enum Layout
{
	VECTORS,  /* two of the size */
	MATRICES, /* two squares of that side */
	WEIGHTS,  /* a vector, and a square that repeats from call to call */
	NETWORK	  /* a batch of that many rows, and the weights of two layers */
} Layout;

typedef struct Work
{
	const char *name;
	const char *text;
	DType dtype;
	Layout layout;
	i32 smallest;
	i32 largest;
} Work;

static const Work works[] = {
	{"a + b", "$1 + $2", DT_f32, VECTORS, 1 << 12, 1 << 24},
	{"five operations", "(($1 - $2) / $2 * $1 + $2) * $1", DT_f32, VECTORS, 1 << 12, 1 << 24},
	{"exp(a) * b", "exp($1) * $2", DT_f32, VECTORS, 1 << 12, 1 << 24},
	{"gelu(a) + sin(b)", "gelu($1) + sin($2)", DT_f32, VECTORS, 1 << 10, 1 << 24},
	{"float64 a ^ b", "$1 ^ $2", DT_f64, VECTORS, 1 << 8, 1 << 22},
	{"product", "matmul($1, $2)", DT_f32, MATRICES, 32, 4096},
	{"float64 product", "matmul($1, $2)", DT_f64, MATRICES, 32, 2048},
	{"row times kept weights", "linear($1, $2)", DT_f32, WEIGHTS, 128, 4096},
	{"768-2048-768 network on a batch", "linear(relu(linear($1, $2)), $3)", DT_f32, NETWORK, 3,
	 768},
};

static f64
time_mode(Expression *expression, size_t rows, Mode mode, int repeats)
{
	Context cx;
	Tensor result;
	f64 start = seconds_now();

	context_start(&cx, mode == MODE_OFF ? &cpu_host : &gpu_host);
	gpu.forced = mode == MODE_FORCE;
	for (int i = 0; i < repeats; i++)
	{
		check(rows > 0 ? expression_evaluate_batch(&cx, expression, rows, &result)
					   : expression_evaluate(&cx, expression, &result),
			  "%s", cx.error.message);
		context_release(&cx, 0);
	}
	return (seconds_now() - start) / repeats;
}

static int
by_value(const void *a, const void *b)
{
	return (*(const f64 *) a > *(const f64 *) b) - (*(const f64 *) a < *(const f64 *) b);
}

static Expression *
start_work(Context *cx, const Work *work, i32 size, CachedOperand *cached)
{
	Shape line = {1, {size}};
	Shape square = {2, {size, size}};
	Operand operands[3];

	if (work->layout == NETWORK)
	{
		operands[0] = random_rows(cx, work->dtype, (Shape){1, {768}}, (size_t) size);
		operands[1] = random_operand(cx, work->dtype, (Shape){2, {2048, 768}}, VALUES_MIXED);
		operands[2] = random_operand(cx, work->dtype, (Shape){2, {768, 2048}}, VALUES_MIXED);
		operands[2].cached = &cached[1];
	}
	else
	{
		operands[0] =
			random_operand(cx, work->dtype, work->layout == MATRICES ? square : line, VALUES_SMALL);
		operands[1] =
			random_operand(cx, work->dtype, work->layout == VECTORS ? line : square, VALUES_SMALL);
	}
	operands[1].cached = work->layout == WEIGHTS || work->layout == NETWORK ? cached : NULL;
	return new_expression(cx, work->text, operands, count_inputs(work->text));
}

/* The median of interleaved rounds, in seconds. Says whether `auto` chose the GPU. */
static bool
time_modes(const Work *work, i32 size, f64 *medians)
{
	static u64 identity = (u64) 1 << 32;
	CachedOperand cached[] = {new_cached_operand(identity + 1), new_cached_operand(identity + 2)};
	size_t rows = work->layout == NETWORK ? (size_t) size : 0;
	f64 times[MODE_COUNT][ROUNDS];
	Context cx;

	identity += 2;
	context_start(&cx, &cpu_host);

	Expression *expression = start_work(&cx, work, size, cached);
	f64 once = fmax(time_mode(expression, rows, MODE_OFF, 1), 3e-5);
	int repeats = (int) fmax(1, 5e-3 / once);

	time_mode(expression, rows, MODE_FORCE, 2);
	for (int round = 0; round < ROUNDS; round++)
		for (int turn = 0; turn < MODE_COUNT; turn++)
		{
			Mode mode = (Mode) ((round + turn) % MODE_COUNT);

			/* Each mode is timed warm, as it would be in a run of rows. */
			if (once < 0.1 || mode != MODE_OFF)
				time_mode(expression, rows, mode, 1);
			times[mode][round] = time_mode(expression, rows, mode, repeats);
		}
	for (Mode mode = 0; mode < MODE_COUNT; mode++)
	{
		qsort(times[mode], ROUNDS, sizeof(f64), by_value);
		medians[mode] = times[mode][ROUNDS / 2];
	}

	gpu.considered = (Estimate){0};
	time_mode(expression, rows, MODE_FORCE, 1);
	note_timing(&gpu.considered, medians[MODE_OFF], medians[MODE_FORCE]);

	u64 offloads = gpu.offloads;

	time_mode(expression, rows, MODE_AUTO, 1);
	expression_destroy(cx.host, expression);
	conversions_release(cx.host, &cached[0]);
	conversions_release(cx.host, &cached[1]);
	context_release(&cx, 0);
	return gpu.offloads > offloads;
}

static void
measure_work(const Work *work, int most_sizes)
{
	i32 wins_from = 0;
	f64 worst_auto = 0;
	f64 medians[MODE_COUNT] = {0};

	printf("\n%s\n%10s %12s %12s %12s\n", work->name, "size", "off, us", "force, us", "auto, us");
	for (i32 size = work->smallest; size <= work->largest && most_sizes-- > 0;
		 size *= work->layout == VECTORS ? 4 : 2)
	{
		bool offloaded = time_modes(work, size, medians);

		printf("%10d %12.1f %12.1f %12.1f %s\n", size, medians[MODE_OFF] * 1e6,
			   medians[MODE_FORCE] * 1e6, medians[MODE_AUTO] * 1e6, offloaded ? "GPU" : "CPU");
		wins_from = medians[MODE_FORCE] >= medians[MODE_OFF] ? 0 : wins_from > 0 ? wins_from : size;
		worst_auto =
			fmax(worst_auto, medians[MODE_AUTO] / fmin(medians[MODE_OFF], medians[MODE_FORCE]));
	}
	printf(wins_from > 0 ? "The GPU wins from size %d" : "The GPU does not win", wins_from);
	printf("; at the largest it is %.1f times as fast. auto takes at most %.2f of the best time.\n",
		   medians[MODE_OFF] / medians[MODE_FORCE], worst_auto);
}

void
measure_speed(int most_sizes)
{
	const char *blas = "";
	Context cx;

	context_start(&cx, &cpu_host);
	check(blas_describe(&cx, &blas), "%s", cx.error.message);
	printf("CPU products: %s\n", blas);
	for (int i = 0; i < COUNT_OF(works); i++)
		measure_work(&works[i], most_sizes);
	print_refitted_prices();
	gpu.forced = true;
	end_test("all timed work ran");
}
