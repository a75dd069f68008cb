/* Fitting the prices in core/offload/costs.h to this machine's timings, by least squares. */
#include "gpu/check.h"

#include <stdio.h>

#define MOST_TIMINGS 128

/* Each equation is divided by its slower time, so that small and large work weigh the same. */
static f64 counts[MOST_TIMINGS][PRICE_COUNT];
static f64 savings[MOST_TIMINGS];
static i32 timings;

void
note_timing(const Estimate *estimate, f64 on_cpu, f64 on_gpu)
{
	f64 slower = fmax(on_cpu, on_gpu);

	check(timings < MOST_TIMINGS, "there are too many timings");
	if (timings == MOST_TIMINGS)
		return;
	for (int i = 0; i < PRICE_COUNT; i++)
		counts[timings][i] = estimate->counts[i] / (slower * 1e9);
	savings[timings++] = (on_cpu - on_gpu) / slower;
}

/* The timings for which these prices would choose a side that is over 15% slower than the other. */
static int
count_bad_choices(const f64 *prices)
{
	int bad = 0;

	for (i32 row = 0; row < timings; row++)
	{
		f64 saving = 0;

		for (int i = 0; i < PRICE_COUNT; i++)
			saving += counts[row][i] * prices[i];
		bad += (saving > 0) != (savings[row] > 0) && fabs(savings[row]) > 1 - 1 / 1.15;
	}
	return bad;
}

static Operand
operand_of(Context *cx, Shape shape, const f64 *values)
{
	Operand operand = random_operand(cx, DT_f64, shape, VALUES_SMALL);

	memcpy(operand.tensor.data, values, tensor_bytes(&operand.tensor));
	return operand;
}

#define NAME(name, price) #name,
#define PRICE(name, price) price,

void
print_refitted_prices(void)
{
	static const char *const names[] = {PRICE_TABLE(NAME)};
	static const f64 built_in[] = {PRICE_TABLE(PRICE)};
	Context cx;
	Tensor fitted;

	context_start(&cx, &cpu_host);

	Operand operands[] = {operand_of(&cx, (Shape){2, {timings, PRICE_COUNT}}, counts[0]),
						  operand_of(&cx, (Shape){1, {timings}}, savings)};
	Expression *expression = new_expression(&cx, "lstsq($1, $2)", operands, COUNT_OF(operands));
	bool is_solved = expression_evaluate(&cx, expression, &fitted);

	check(is_solved, "%s", cx.error.message);
	if (is_solved)
	{
		printf("\nPrices for src/core/offload/costs.h, in nanoseconds saved\n%-16s %12s %12s\n", "",
			   "built in", "refitted");
		for (int i = 0; i < PRICE_COUNT; i++)
			printf("%-16s %12.4g %12.4g\n", names[i], built_in[i], ((const f64 *) fitted.data)[i]);
		printf("%-16s %12d %12d of %d timings\n", "bad choices", count_bad_choices(built_in),
			   count_bad_choices(fitted.data), timings);
	}
	expression_destroy(cx.host, expression);
	context_release(&cx, 0);
}
