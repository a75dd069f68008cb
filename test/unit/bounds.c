/* The index's bound is below the distance for every input, and is tight enough to be of use. */
#include "core/search/bounds.h"
#include "core/ops/distance/distance.h"
#include "support/support.h"

#define ROWS 24

typedef enum Kind
{
	KIND_ORDINARY,
	KIND_OFFSET,
	KIND_ONE_HUGE,
	KIND_SUBNORMAL,
	KIND_TIES,
	KIND_NEAR_TIES,
	KIND_SPARSE,
	KIND_ANY_SCALE,
	KIND_ANY_BITS,
	KIND_COUNT
} Kind;

static const Metric metrics[] = {METRIC_L2, METRIC_COSINE, METRIC_INNER};

static f64
uniform(void)
{
	return (f64) (random_bits() >> 11) * 0x1p-52 - 1;
}

static f64
element_of(Kind kind, DType dtype, size_t i, f64 scale)
{
	f64 huge = dtype == DT_f64			? 1e15
			   : dtype_size(dtype) == 8 ? 0x1p62
			   : dtype == DT_f32		? 1e6
										: 100;
	f64 noise = uniform() * (dtype_is_float(dtype) ? 1 : dtype_size(dtype) == 8 ? 4096 : 20);

	switch (kind)
	{
		case KIND_OFFSET:
			return huge + noise;
		case KIND_ONE_HUGE:
			return i == 0 ? huge * scale : noise;
		case KIND_SUBNORMAL:
			return noise * (dtype == DT_f64 ? 1e-320 : dtype == DT_f16 ? 1e-6 : 1e-40);
		case KIND_TIES:
			return (f64) (i % 3);
		case KIND_NEAR_TIES:
			return (f64) (i % 3) + noise * (dtype == DT_f64 ? 1e-15 : 1e-7);
		case KIND_SPARSE:
			return random_bits() % 40 == 0 ? noise : 0;
		case KIND_ANY_SCALE:
			return ldexp(noise, (int) (scale * (dtype == DT_f64 ? 1000 : 120)));
		default:
			return noise;
	}
}

static Operand
random_vector(Context *cx, Kind kind, DType dtype, size_t length)
{
	Operand vector = random_operand(cx, dtype, (Shape){1, {(i32) length}},
									kind == KIND_ANY_BITS ? VALUES_ANY : VALUES_SMALL);
	f64 scale = uniform();

	for (size_t i = 0; kind != KIND_ANY_BITS && i < length; i++)
	{
		void *element = tensor_at(&vector.tensor, i);

		(void) kernels_cast(cx->host->kernels, element, dtype,
							&(f64){element_of(kind, dtype, i, scale)}, DT_f64, 1);
		/* Low bits that a float64 could not have brought. */
		if (dtype_exceeds_f64(dtype) && kind == KIND_OFFSET)
			*(u64 *) element += random_bits() % 1000;
	}
	return vector;
}

static Vector
vector_of(const Operand *operand)
{
	return (Vector){operand->tensor.dtype, operand->tensor.data};
}

static f32
bound_of(const CodeQuery *query, RowCode code, bool is_fine)
{
	RowSummaries summary = {
		(f64[BOUND_LANES]){code.norm},			(f32[BOUND_LANES]){code.along},
		(f32[BOUND_LANES]){code.step},			(bf16[BOUND_LANES]){code.size},
		(bf16[BOUND_LANES]){code.coarse_error}, (bf16[BOUND_LANES]){code.fine_error}};
	i32 products[BOUND_LANES] = {0};
	f32 bounds[BOUND_LANES];

	for (size_t slice = 0; slice < query->shape.slices; slice++)
	{
		size_t at = slice * query->shape.slice_bytes;

		code_query_multiply(query, products, code.high + at, 1, slice, true, code.high);
		if (is_fine)
			code_query_multiply(query, products, code.low + at, 1, slice, false, code.low);
	}
	return code_query_bound(query, bounds, products, &summary, is_fine, 0, 1).least;
}

/* How far the bounds of one query lie below their keys, summed; coarse and then fine. */
static bool
check_query(Context *cx, Coder *coder, const Operand *rows, const Operand *given, Metric metric,
			f64 *gaps)
{
	CodeQuery *query = NULL;

	TRY(code_query_create(cx, NULL, coder->shape.length, metric, &given->tensor, &query));
	TRY(!query->has_bounds || code_query_center(cx, query, coder->centering));
	for (int row = 0; query->has_bounds && row < ROWS; row++)
	{
		RowCode code;
		f64 distance = 0;

		TRY(coder_code(cx, coder, vector_of(&rows[row]), &code));
		TRY(distance_between(cx, metric, &rows[row], given, &(KnownQuery){0}, &distance));

		f64 key = distance_key(metric, as_distance(metric, distance));

		for (int is_fine = 0; is_fine < 2; is_fine++)
		{
			f32 bound = bound_of(query, code, is_fine);

			check(isnan(key) ? !isnan(bound) : bound < key || bound == -INFINITY,
				  "%s, length %zu, metric %d: bound %a, key %a", dtype_name(rows[row].tensor.dtype),
				  coder->shape.length, metric, bound, key);
			gaps[is_fine] += key - bound;
		}
	}
	cx->host->release(query);
	return true;
}

/* The rows, the sample behind their centering and the query are each of their own kind. */
static bool
check_case(Context *cx, const Kind *kinds, const DType *dtypes, size_t length, f64 gaps[][2])
{
	Operand rows[ROWS];
	Operand query = random_vector(cx, kinds[2], dtypes[1], length);
	Coder *coder = NULL;

	TRY(coder_create(cx, NULL, length, &coder));
	for (int row = 0; row < ROWS; row++)
	{
		Operand sampled = random_vector(cx, kinds[1], dtypes[0], length);

		rows[row] = random_vector(cx, kinds[0], dtypes[0], length);
		TRY(coder_sample(cx, coder, vector_of(&sampled)));
	}
	coder_choose_centering(coder);
	for (int i = 0; i < COUNT_OF(metrics); i++)
		TRY(check_query(cx, coder, rows, &query, metrics[i], gaps[i]) &&
			check_query(cx, coder, rows, &rows[0], metrics[i], (f64[2]){0}));
	cx->host->release(coder);
	context_release(cx, 0);
	return true;
}

static void
test_awkward_inputs(Context *cx)
{
	static const size_t lengths[] = {0, 1, 2, 3, 31, 64, 65, 100, 384, 2049};
	static const DType usual[] = {DT_f32, DT_f64, DT_i64, DT_f32, DT_f64};

	for (int number = 0; number < 1500; number++)
	{
		Kind kinds[3];
		DType dtypes[2];
		size_t length =
			number % 500 == 0 ? MAX_CODED_LENGTH : lengths[random_bits() % COUNT_OF(lengths)];

		for (int i = 0; i < 3; i++)
			kinds[i] =
				i > 0 && random_bits() % 3 > 0 ? kinds[0] : (Kind) (random_bits() % KIND_COUNT);
		for (int i = 0; i < 2; i++)
			dtypes[i] = random_bits() % 3 > 0 ? usual[random_bits() % COUNT_OF(usual)]
											  : (DType) (random_bits() % DTYPE_COUNT);
		check(check_case(cx, kinds, dtypes, length, (f64[3][2]){{0}}), "%s", cx->error.message);
	}
}

/*
 * Elements from -1 to 1 have a squared distance of 2 * length / 3. Rounding to 16 levels
 * leaves an error of 1/16 of their spread, so that is about the share that a bound may lose.
 */
static void
test_tightness(Context *cx)
{
	const Kind kind = KIND_ORDINARY;
	const size_t length = 384;
	f64 gaps[3][2] = {{0}};

	check(check_case(cx, (Kind[]){kind, kind, kind}, (DType[]){DT_f32, DT_f32}, length, gaps), "%s",
		  cx->error.message);
	check(gaps[0][0] / ROWS < 2 * (f64) length / 3 / 5, "coarse gap %g", gaps[0][0] / ROWS);
	check(gaps[0][1] / ROWS < 2 * (f64) length / 3 / 40, "fine gap %g", gaps[0][1] / ROWS);
}

int
main(void)
{
	Host host = test_host();
	Context cx;

	context_start(&cx, &host);
	for (int level = 0; (host.kernels = kernels_level(level)) != NULL; level++)
	{
		random_restart((u64) level);
		test_awkward_inputs(&cx);
		test_tightness(&cx);
		end_test(host.kernels->level);
	}
	return report_tests();
}
