/* Each entry point of the core, as a function of one tensor. */
#include "support/entry_points.h"

#include "core/aggregate/accumulator_io.h"
#include "core/aggregate/covariance.h"
#include "core/aggregate/row_stack.h"
#include "core/aggregate/statistic.h"
#include "core/base/order.h"
#include "core/formats/binary.h"
#include "core/formats/npy.h"
#include "core/formats/safetensors.h"
#include "core/formats/text.h"
#include "core/linalg/decompose.h"
#include "core/linalg/distance.h"
#include "core/linalg/pairwise.h"
#include "core/linalg/solve.h"
#include "core/reduce/bins.h"
#include "core/reduce/normalize.h"
#include "core/reduce/reduce.h"
#include "core/reduce/running.h"
#include "core/reduce/sort.h"
#include "core/shapes/arrange.h"
#include "core/shapes/construct.h"
#include "core/shapes/random.h"
#include "core/shapes/selection.h"
#include "core/shapes/take.h"

#include <stdio.h>

#define LAPACK_LIMIT 100

/* `t` is the sample's tensor, and `variant` the table's. */
#define CALL(name)                                                                               \
	static bool name##_of(Context *cx, const EntryPoint *entry, Sample *sample, const Tensor *t, \
						  int variant, Tensor *result);                                          \
	static bool name(Context *cx, const EntryPoint *entry, Sample *sample, Tensor *result)       \
	{                                                                                            \
		return name##_of(cx, entry, sample, &sample->tensor, entry->variant, result);            \
	}                                                                                            \
	static bool name##_of(Context *cx, const EntryPoint *entry, Sample *sample, const Tensor *t, \
						  int variant, Tensor *result)

static const Number one = {.real = 1, .whole = 1, .integer = true};

Sample
sample_new(Context *cx, DType dtype, Shape shape)
{
	return (Sample){.tensor = random_operand(cx, dtype, shape, VALUES_SMALL).tensor,
					.memo = {.identity = 1, .room = MAX_DATA_BYTES}};
}

static void
release(const Host *host, void *block)
{
	if (block != NULL)
		host->release(block);
}

void
sample_forget(const Host *host, Sample *sample)
{
	if (sample->expression != NULL)
		expression_destroy(host, sample->expression);
	release(host, sample->memo.converted);
	sample->expression = NULL;
	sample->memo.converted = NULL;
}

static bool
number_result(Context *cx, const f64 *number, Tensor *result)
{
	return tensor_from_data(cx, DT_f64, &(Shape){0}, number, result);
}

/* $1 is the sample, $2 is the same as a remembered operand, and $3 is a number. */
static bool
prepare(Context *cx, const char *text, Sample *sample)
{
	Program program;

	if (sample->expression == NULL)
		TRY(program_parse(cx, &program, text, strlen(text), 3) &&
			expression_create(cx, NULL, &program, &sample->expression));

	Operand *operands = sample->expression->operands;

	operands[0] = operands[1] = (Operand){.kind = OPERAND_TENSOR, .tensor = sample->tensor};
	operands[1].memo = &sample->memo;
	operand_set_number(&operands[2], &one);
	return true;
}

CALL(program)
{
	return prepare(cx, entry->name, sample) && expression_evaluate(cx, sample->expression, result);
}

static bool
open_stream(Context *cx, Sample *sample, Stream *stream)
{
	return prepare(cx, "maximum($1, minimum($2, $3))", sample) &&
		   expression_open(cx, sample->expression, stream);
}

CALL(reduce)
{
	const Reduction reduction = {(ReductionKind) variant, .skip_nan = variant < REDUCE_LOGSUMEXP,
								 .parameter = 0.5};
	const Stream plain = {.tensor = *t};
	Stream streamed;
	f64 whole = 0;

	TRY(open_stream(cx, sample, &streamed));
	TRY(reduce_along(cx, &streamed, &reduction, &(Shape){1, {0}}, false, result));
	TRY(reduce_along(cx, &plain, &reduction, &(Shape){1, {-1}}, true, result));
	return reduce_whole(cx, &streamed, &reduction, &whole);
}

CALL(bins)
{
	Stream stream;
	Tensor edges;

	TRY(open_stream(cx, sample, &stream));
	TRY(construct_linspace(cx, DT_f32, 0, 10, 20, &edges));
	TRY(reduce_to_1d(cx, &stream, 0, &one, result));
	return stream_bucketize(cx, &stream, &edges, result) &&
		   stream_histogram(cx, &stream, 5, 0, 10, result);
}

CALL(normalize)
{
	return tensor_normalize(cx, t, (Normalization) variant, 0, 1e-5, result) &&
		   tensor_normalize(cx, t, (Normalization) variant, -1, 1e-5, result);
}

/* `variant` is the axis in these two. */
CALL(running)
{
	return tensor_cumulate(cx, t, variant, false, result) && tensor_diff(cx, t, variant, result) &&
		   tensor_cumulate(cx, t, variant, true, result);
}

CALL(sort)
{
	Tensor scores;

	return tensor_sort(cx, t, variant, true, result) &&
		   tensor_top_k(cx, t, 2, variant, &scores, result) &&
		   tensor_argsort(cx, t, variant, false, result);
}

CALL(text)
{
	char *written = NULL;
	size_t length = 0;

	TRY(text_describe(cx, t, &written));
	return text_write(cx, t, (TextStyle) variant, &written, &length) &&
		   text_read(cx, written, length, result);
}

CALL(binary)
{
	u8 *bytes = NULL;

	TRY(binary_read_raw(cx, t->data, tensor_bytes(t), t->dtype, &t->shape, result));
	return ALLOCATE(cx, bytes, binary_size(t)) && binary_write(cx, t, bytes) &&
		   binary_read(cx, bytes, binary_size(t), result);
}

static bool
make_file(Context *cx, const char *header, size_t header_size, const Tensor *t, u8 **file)
{
	return ALLOCATE(cx, *file, header_size + tensor_bytes(t)) &&
		   context_copy(cx, *file, header, header_size) &&
		   context_copy(cx, *file + header_size, t->data, tensor_bytes(t));
}

/* With `variant`, the file is read as big-endian and in Fortran order. */
CALL(npy)
{
	NpyFile written;
	u8 *file = NULL;

	TRY(npy_write(cx, t, &written));

	char *order = memchr(written.header + 10, '<', written.header_size - 10);

	if (variant && order != NULL)
	{
		*order = '>';
		*stpcpy(strstr(order, "False"), "True") = ' ';
	}
	return make_file(cx, written.header, written.header_size, &written.tensor, &file) &&
		   npy_read(cx, file, written.header_size + tensor_bytes(t), result);
}

CALL(safetensors)
{
	char header[200];
	u8 *file = NULL;
	NamedTensor *entries = NULL;
	size_t count = 0;
	size_t size = tensor_bytes(t);
	u64 length = (u64) snprintf(
		header + 8, sizeof(header) - 8,
		"{\"a\":{\"dtype\":\"U8\",\"shape\":[%zu],\"data_offsets\":[0,%zu]}}", size, size);

	memcpy(header, &length, 8);
	return make_file(cx, header, 8 + length, t, &file) &&
		   safetensors_list(cx, file, 8 + length + size, &entries, &count) &&
		   safetensors_load(cx, entries, result);
}

CALL(construct)
{
	Number stop = number_from_i64((i64) t->count);

	TRY(construct_full(cx, t->dtype, &t->shape, &one, result));
	TRY(construct_eye(cx, t->dtype, (i32) sqrt((f64) t->count), result));
	TRY(construct_arange(cx, DT_f64, &one, &stop, &one, result));
	TRY(construct_linspace(cx, t->dtype, 0, 1, (i32) t->count, result));
	return random_uniform(cx, t->dtype, &t->shape, 1, result) &&
		   random_normal(cx, t->dtype, &t->shape, 1, result);
}

/* `variant` is the axis in these three. */
CALL(arrange)
{
	Join join = {.given_axis = variant};
	Tensor twice = {DT_i32, {0}, 1, &(i32){2}, NULL};
	int axis = 0;

	TRY(shape_axis(cx, t->shape.rank, variant, &axis));
	TRY(join_measure(cx, &join, t) && join_measure(cx, &join, t) && join_allocate(cx, &join));
	TRY(join_append(cx, &join, t) && join_append(cx, &join, t));
	TRY(arrange_tile(cx, t, &twice, result) && arrange_roll(cx, t, 1, axis, result));
	return arrange_pad(cx, t, axis, 1, 1, &one, result) && arrange_diagonal(cx, t, result);
}

CALL(take)
{
	Tensor indices;
	Tensor mask;
	int axis = 0;

	TRY(shape_axis(cx, t->shape.rank, variant, &axis));
	TRY(tensor_filled(cx, DT_i8, &t->shape, &(Element){.as_u64 = 0}, &indices));
	TRY(construct_full(cx, DT_i8, &(Shape){1, {t->shape.lengths[axis]}}, &one, &mask));
	TRY(take_masked(cx, t, &mask, axis, result) && take_indices(cx, t, &mask, axis, result));
	return one_hot(cx, &indices, 1, t->dtype, result) &&
		   take_along_axis(cx, t, &indices, axis, result);
}

CALL(slice)
{
	Selection backwards = select_all(&t->shape);
	Tensor flipped;
	int axis = 0;

	TRY(shape_axis(cx, t->shape.rank, variant, &axis));
	select_slice(&backwards, axis, (Slice){AFTER_ALL, BEFORE_ALL, -1});
	return selection_read(cx, t, &backwards, &flipped) &&
		   tensor_new(cx, DT_f32, &t->shape, result) &&
		   selection_assign(cx, result, &backwards, &flipped);
}

CALL(order)
{
	Tensor wide;
	int sign = 0;

	return tensor_convert(cx, t, DT_f64, CAST_ASSIGN, &wide) && tensor_order(cx, t, &wide, &sign) &&
		   number_result(cx, &(f64){sign}, result);
}

CALL(distance)
{
	Operand a = {.kind = OPERAND_TENSOR, .tensor = *t, .memo = &sample->memo};
	Operand b = {.kind = OPERAND_TENSOR};
	f64 value = 0;

	TRY(tensor_convert(cx, t, DT_f32, CAST_ROUND, &b.tensor));
	TRY(distance_between(cx, (Metric) variant, &a, &b, &(KnownSquares){0}, &value));
	return distance_maxsim(cx, t, &b.tensor, &value) &&
		   distance_pairwise(cx, (Metric) variant, t, &b.tensor, result);
}

CALL(solve)
{
	const Tensor deficient = {
		.dtype = DT_f64, .shape = {2, {2, 3}}, .count = 6, .data = (f64[]){1, 2, 3, 2, 4, 6}};
	f64 determinant = 0;

	TRY(solve_least_squares(cx, LAPACK_LIMIT, &deficient, &deficient, result));
	TRY(solve_least_squares(cx, LAPACK_LIMIT, t, t, result));
	TRY(solve_determinant(cx, LAPACK_LIMIT, t, &determinant));
	return solve_inverse(cx, LAPACK_LIMIT, t, result) &&
		   solve_square(cx, LAPACK_LIMIT, t, t, result);
}

CALL(decompose)
{
	Tensor parts[MAX_PARTS];

	TRY(decompose_qr(cx, LAPACK_LIMIT, t, parts) && decompose_svd(cx, LAPACK_LIMIT, t, parts));
	TRY(construct_eye(cx, t->dtype, 4, result) && decompose_eigh(cx, LAPACK_LIMIT, result, parts));
	return decompose_cholesky(cx, LAPACK_LIMIT, &(Tensor){DT_f32, {2, {1, 1}}, 1, &(f32){4}, NULL},
							  result);
}

CALL(aggregate)
{
	Accumulator *state = NULL;
	Accumulator *other = NULL;
	Tensor wide;
	char *written = NULL;
	bool defined = false;

	TRY(accumulator_add(cx, &state, statistic_totals_kind(variant), t,
						variant == STATISTIC_weighted_avg));
	TRY(accumulator_write_text(cx, state, &written));
	TRY(accumulator_read_text(cx, written, strlen(written), &other));
	TRY(tensor_convert(cx, t, DT_f32, CAST_ROUND, &wide));
	TRY(accumulator_add(cx, &state, statistic_totals_kind(variant), &wide, 0));
	return accumulator_combine(cx, &state, other) &&
		   statistic_of(cx, state, (Statistic) variant, result, &defined);
}

CALL(stack)
{
	RowStack rows = {0};
	Tensor wide;
	bool worked = tensor_convert(cx, t, DT_f64, CAST_ROUND, &wide) && row_stack_add(cx, &rows, t) &&
				  row_stack_add(cx, &rows, &wide) && row_stack_add(cx, &rows, t) &&
				  tensor_from_data(cx, DT_f64, &rows.rows.shape, rows.rows.data, result);

	release(cx->host, rows.rows.data);
	return worked;
}

CALL(covariance)
{
	Covariance states[2] = {{0}};
	bool worked = true;

	for (int row = 0; worked && row < 6; row++)
		worked = covariance_add(cx, &states[row % 2], t);
	worked = worked && covariance_flush(cx, &states[1]) &&
			 covariance_combine(cx, &states[0], states[1].scatter) &&
			 covariance_flush(cx, &states[0]) && covariance_matrix(cx, states[0].scatter, result);
	for (int i = 0; i < COUNT_OF(states); i++)
	{
		release(cx->host, states[i].scatter);
		release(cx->host, states[i].block);
	}
	return worked;
}

#define ROW(call, variant) {#call " " #variant, call, variant},

/* clang-format off */
const EntryPoint entry_points[] = {
	{"exp($1 / ($2 + $3)) * astype($2, float32)", program, 0},
	{"transpose($1) + fill_like(transpose($2), $3)", program, 0},
	{"matmul($1, transpose($2)) + $3", program, 0},
	{"relu(linear(astype($1, float64), $2, $3))", program, 0},
	{"linear(linear($1 + $3, $2), transpose($2))", program, 0},
	{"gemm($1, $2, $3) - outer_product($3, $3)", program, 0},
	ROW(reduce, REDUCE_SUM) ROW(reduce, REDUCE_PROD) ROW(reduce, REDUCE_MEAN)
	ROW(reduce, REDUCE_MIN) ROW(reduce, REDUCE_QUANTILE) ROW(reduce, REDUCE_STD)
	ROW(reduce, REDUCE_NORM) ROW(reduce, REDUCE_LOGSUMEXP) ROW(reduce, REDUCE_ALL)
	ROW(reduce, REDUCE_NONZERO) ROW(reduce, REDUCE_ARGMAX) ROW(bins, 0)
	ROW(normalize, NORMALIZE_L2) ROW(normalize, NORMALIZE_LAYER) ROW(normalize, NORMALIZE_SOFTMAX)
	ROW(running, 0) ROW(running, -1) ROW(sort, 0) ROW(sort, -1)
	ROW(text, TEXT_LITERAL) ROW(text, TEXT_JSON) ROW(binary, 0) ROW(npy, 0) ROW(npy, 1)
	ROW(safetensors, 0) ROW(construct, 0) ROW(order, 0)
	ROW(arrange, 0) ROW(arrange, -1) ROW(take, 0) ROW(take, -1) ROW(slice, 0) ROW(slice, -1)
	ROW(distance, METRIC_L1) ROW(distance, METRIC_L2) ROW(distance, METRIC_COSINE)
	ROW(solve, 0) ROW(decompose, 0)
	ROW(aggregate, STATISTIC_sum) ROW(aggregate, STATISTIC_nanavg) ROW(aggregate, STATISTIC_weighted_avg)
	ROW(aggregate, STATISTIC_max) ROW(aggregate, STATISTIC_var_samp) ROW(aggregate, STATISTIC_nanstddev_pop)
	ROW(stack, 0) ROW(covariance, 0)
	{NULL, NULL, 0}};
/* clang-format on */
