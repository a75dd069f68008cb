/*
 * Every SIMD level gives the bits of the first.
 *
 *	levels			compares this machine's levels with each other
 *	levels --print	prints a digest of each case
 *	levels FILE		compares every level with those digests, which another architecture printed
 */
#include "core/aggregate/statistic.h"
#include "core/ops/distance/distance.h"
#include "core/ops/distance/maxsim.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_CASES 20000

static u64 digests[MAX_CASES];
static bool recording;
static int case_number;

/* Around every vector width, and past a block. */
static const i32 lengths[] = {1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 129, 384, 2100};

static u64
mix(u64 digest, u64 word)
{
	return (digest ^ word ^ digest >> 29) * 0x9e3779b97f4a7c15;
}

/* An error counts by its kind. NaN's sign and payload are not promised. */
static void
note(Context *cx, bool worked, const Tensor *result, const char *what, DType dtype)
{
	u64 digest = worked ? result->count : cx->error.status;

	for (size_t i = 0; worked && i < result->count; i++)
	{
		u64 bits = 0;

		memcpy(&bits, tensor_at(result, i), dtype_size(result->dtype));
		digest = mix(digest, isnan(element_value(result->dtype, result->data, i)) ? 1 : bits);
	}
	if (case_number == MAX_CASES)
		abort();
	if (recording)
		digests[case_number] = digest;
	else
		check(digests[case_number] == digest, "%s on %s differs in case %d", what,
			  dtype_name(dtype), case_number);
	case_number++;
	context_release(cx, 0);
}

static Operand
vector_for_case(Context *cx, DType dtype, Values values)
{
	return random_operand(cx, dtype, (Shape){1, {lengths[case_number % COUNT_OF(lengths)]}},
						  values);
}

static void
note_program(Context *cx, const char *text, const Operand *operands, int count)
{
	Tensor result;

	note(cx, evaluate_text(cx, text, operands, count, &result), &result, text,
		 operands[0].tensor.dtype);
}

static void
run_elementwise(Context *cx, DType dtype, Values values)
{
	char text[64];

	for (int operation = 0; operation < OPERATION_COUNT; operation++)
	{
		Operand operands[MAX_ARITY];

		for (int i = 0; i < MAX_ARITY; i++)
			operands[i] =
				vector_for_case(cx, i == 1 && operation == OP_around ? DT_i8 : dtype, values);
		if (operation == OP_nan_to_num)
			operands[2].kind = operands[3].kind = OPERAND_ABSENT;
		note_program(cx, operation_text(operation), operands, operation_info[operation].arity);
	}
	for (int i = 0; i < 2 * DTYPE_COUNT; i++)
	{
		Operand operands[2] = {vector_for_case(cx, dtype, values)};

		operand_set_option(&operands[1], i % 2);
		(void) snprintf(text, sizeof(text), "astype($1, %s, $2)", dtype_name((DType) (i / 2)));
		note_program(cx, text, operands, 2);
	}
}

/* Either layout of the weights, packed or not, with few or many outputs, and past one chunk. */
static void
run_products(Context *cx, DType dtype)
{
	static const i32 sizes[][2] = {{1, 70},	 {3, 131},	 {31, 17}, {70, 70},
								   {133, 9}, {33, 4100}, {13, 30}, {3, 7}};
	static const char *const programs[] = {"linear($1, $2)", "matmul($2, $1)",
										   "matmul($1, transpose($2) + $2[0][0])"};
	const i32 *size = sizes[(size_t) case_number / 7 % COUNT_OF(sizes)];

	for (int i = 0; dtype_is_float(dtype) && i < 2 * COUNT_OF(programs); i++)
	{
		CachedOperand cached = new_cached_operand(1);
		Operand operands[] = {
			random_operand(cx, dtype, (Shape){1, {size[1]}}, VALUES_MIXED),
			random_operand(cx, dtype, (Shape){2, {size[0], size[1]}}, VALUES_MIXED)};

		operands[1].cached = i % 2 == 0 ? &cached : NULL;
		note_program(cx, programs[i / 2], operands, 2);
		conversions_release(cx->host, &cached);
	}
}

/* Every radix and Bluestein's algorithm, and convolutions by direct sums and by the FFT. */
static void
run_signals(Context *cx, DType dtype, Values values)
{
	static const char *const programs[] = {
		"power_spectrum($1)",
		"power_spectrum($1[:1001])",
		"irfft($1, $1, 2018)",
		"irfft($1, $1, 256)",
		"convolve($1, $1[:31])",
		"convolve($1, $1[:300])",
		"convolve($1 * exp(cumsum(sign($1) * 3)), $1[:900] * exp(-cumsum(abs(sign($1[:900]))/9)))",
		"conv2d(reshape($1, {3,20,35}), reshape($1[:63], {7,3,1,3}))",
		"resize($1, {333})"};

	for (int i = 0; dtype >= DT_f32 && i < COUNT_OF(programs); i++)
	{
		Operand source = random_operand(cx, dtype, (Shape){1, {2100}}, values);

		note_program(cx, programs[i], &source, 1);
	}
}

static void
run_reductions(Context *cx, DType dtype, Values values)
{
	char text[64];

	for (int i = 0; i < 2 * operator_count; i++)
	{
		const char *name = operators[i / 2]->name;
		Shape shape = {2, {5, lengths[case_number % COUNT_OF(lengths)]}};

		if (operators[i / 2]->kind != OPERATOR_REDUCTION || strstr(name, "_along") == NULL)
			continue;

		Operand source = random_operand(cx, dtype, shape, values);

		(void) snprintf(text, sizeof(text), "%s($1, {%d})", name, i % 2);
		note_program(cx, text, &source, 1);
	}
}

static void
run_distances(Context *cx, DType dtype, Values values)
{
	for (int i = 0; i < 2 * METRIC_COUNT; i++)
	{
		Operand a = vector_for_case(cx, dtype, values);
		Operand b = vector_for_case(cx, i % 2 == 0 ? dtype : DT_f64, values);
		KnownQuery known = {0};
		f64 distance = 0;

		note(cx, distance_between(cx, (Metric) (i / 2), &a, &b, &known, &distance),
			 &(Tensor){.dtype = DT_f64, .count = 1, .data = &distance}, "a distance", dtype);
	}
}

static void
run_maxsim(Context *cx, DType dtype, Values values)
{
	for (int i = 0; i < 2; i++)
	{
		i32 length = lengths[case_number % COUNT_OF(lengths)];
		Tensor query = random_operand(cx, dtype, (Shape){2, {7, length}}, values).tensor;
		Tensor document = random_operand(cx, dtype, (Shape){2, {19, length}}, values).tensor;
		f64 score = 0;

		note(cx,
			 distance_maxsim(cx, i == 0 ? METRIC_INNER : METRIC_HAMMING, &query, &document, &score),
			 &(Tensor){.dtype = DT_f64, .count = 1, .data = &score}, "maxsim", dtype);
	}
}

static void
run_aggregates(Context *cx, DType dtype, Values values)
{
	for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
	{
		Accumulator *state = NULL;
		bool worked = true;
		bool defined = false;
		Tensor result;

		for (int row = 0; worked && row < 3; row++)
		{
			Tensor added = vector_for_case(cx, dtype, values).tensor;

			worked = accumulator_add(cx, &state, statistic_totals_kind(statistic), &added,
									 statistic == STATISTIC_weighted_avg ? 0.3 : 0);
		}
		note(cx, worked && statistic_of(cx, state, statistic, &result, &defined), &result,
			 "an aggregate", dtype);
	}
}

static void
run_cases(const Kernels *kernels)
{
	Host host = test_host();
	Context cx;

	host.kernels = kernels;
	context_start(&cx, &host);
	random_restart(1);
	case_number = 0;
	for (int round = 0; round < 6; round++)
		for (DType dtype = 0; dtype < DTYPE_COUNT; dtype++)
		{
			run_elementwise(&cx, dtype, (Values) (round % 3));
			run_products(&cx, dtype);
			run_signals(&cx, dtype, (Values) (round % 3));
			run_reductions(&cx, dtype, (Values) (round % 3));
			run_distances(&cx, dtype, (Values) (round % 3));
			run_maxsim(&cx, dtype, (Values) (round % 3));
			run_aggregates(&cx, dtype, (Values) (round % 3));
		}
}

static void
read_digests(const char *path)
{
	FILE *file = fopen(path, "r");
	char line[32];

	for (int i = 0; file != NULL && i < MAX_CASES && fgets(line, sizeof(line), file) != NULL; i++)
		digests[i] = strtoull(line, NULL, 16);
	if (file != NULL)
		(void) fclose(file);
}

int
main(int argc, char **argv)
{
	bool printing = argc > 1 && strcmp(argv[1], "--print") == 0;

	recording = argc == 1 || printing;
	if (recording)
		run_cases(kernels_level(0));
	else
		read_digests(argv[1]);
	recording = false;
	for (int i = 0; printing && i < case_number; i++)
		printf("%llx\n", (unsigned long long) digests[i]);
	for (int i = 0; !printing && kernels_level(i) != NULL; i++)
	{
		run_cases(kernels_level(i));
		end_test(kernels_level(i)->level);
	}
	return printing ? 0 : report_tests();
}
