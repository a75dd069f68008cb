/* Each entry point of the core, as a function of one tensor. */
#include "support/entry_points.h"

#include "support/models.h"

#include "core/aggregate/accumulator_check.h"
#include "core/aggregate/covariance.h"
#include "core/aggregate/moving.h"
#include "core/aggregate/row_stack.h"
#include "core/aggregate/scattered_sums.h"
#include "core/aggregate/statistic.h"
#include "core/base/order.h"
#include "core/base/selection.h"
#include "core/formats/binary.h"
#include "core/formats/npy.h"
#include "core/formats/safetensors.h"
#include "core/formats/text.h"
#include "core/ops/distance/distance.h"
#include "core/ops/distance/maxsim.h"
#include "core/ops/distance/pairwise.h"
#include "core/ops/features/codes.h"
#include "core/ops/shape/construct.h"
#include "core/ops/shape/joins.h"
#include "core/ops/shape/random.h"
#include "core/search/bounds.h"
#include "core/search/candidates.h"
#include "core/search/neighbor_state.h"
#include "core/search/search.h"

#include <stdio.h>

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
					.cached = new_cached_operand(1)};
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
	conversions_release(host, &sample->cached);
	sample->expression = NULL;
}

static bool
number_result(Context *cx, const f64 *number, Tensor *result)
{
	return tensor_from_data(cx, DT_f64, &(Shape){0}, number, result);
}

/* $1 is the sample, $2 is the same as a cached operand, and $3 is a number. */
CALL(program)
{
	int count = count_inputs(entry->name);
	Tensor value;

	TRY(sample->expression != NULL ||
		parse_expression_text(cx, entry->name, count, &sample->expression));

	Operand *operands = sample->expression->operands;

	for (int i = 0; i < LESSER(count, 2); i++)
		operands[i] = (Operand){
			.kind = OPERAND_TENSOR, .tensor = *t, .cached = i == 1 ? &sample->cached : NULL};
	if (count > 2)
		operand_set_number(&operands[2], &one);
	/* A number lies in the expression, which the result must outlive. */
	return expression_evaluate(cx, sample->expression, &value) &&
		   tensor_from_data(cx, value.dtype, &value.shape, value.data, result);
}

/* The sample's first axis is the rows of a batch, and the sample is also the weights. */
CALL(batch)
{
	Operand inputs[] = {{.kind = OPERAND_TENSOR, .is_batched = true, .tensor = *t},
						{.kind = OPERAND_TENSOR, .tensor = *t, .cached = &sample->cached}};

	if (t->shape.rank != 2 || t->count == 0)
		return FAIL(cx, STATUS_DATA, "a batch needs rows");
	inputs[0].tensor.shape = (Shape){1, {t->shape.lengths[1]}};
	inputs[0].tensor.count = (size_t) t->shape.lengths[1];
	return evaluate_batch_text(cx, "argmax(diag(softmax(linear($1, $2)[:4] / norm($1))))", inputs,
							   2, (size_t) t->shape.lengths[0], result);
}

CALL(encode)
{
	Codes codes = {(const u32[]){2, 0, 2}, 3};
	Operand inputs[4] = {{.kind = OPERAND_TENSOR, .tensor = *t}};

	operand_set_codes(&inputs[1], &codes);
	operand_set_option(&inputs[2], 3);
	operand_set_codes(&inputs[3], &codes);
	return evaluate_text(cx, "tensor_features($1, encode_multi_hot($2, $3), encode_hashed($4, 2))",
						 inputs, 4, result);
}

CALL(pad_frames)
{
	Operand inputs[] = {{.kind = OPERAND_TENSOR, .tensor = *t}, {0}};

	operand_set_text(&inputs[1], "reflect", strlen("reflect"), 1);
	return evaluate_text(cx, "pad_with(frames($1, 2, 2), 0, 3, 9, $2)", inputs, 2, result);
}

CALL(resize_image)
{
	Operand inputs[] = {{.kind = OPERAND_TENSOR, .tensor = *t}, {0}};

	operand_set_text(&inputs[1], "bicubic", strlen("bicubic"), 1);
	return evaluate_text(cx, "resize($1, {4,7}, $2)", inputs, 2, result);
}

CALL(text)
{
	char *written = NULL;
	size_t length = 0;

	TRY(text_describe(cx, t, &written));
	TRY(text_pretty(cx, t, NULL, &written) && text_plot(cx, t, 3, true, &written));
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

/* `variant` is the axis in these two. */
CALL(join)
{
	Join parts = {.given_axis = variant};

	for (int i = 0; i < 2; i++)
		TRY(join_measure(cx, &parts, t));
	TRY(join_allocate(cx, &parts));
	*result = parts.result;
	TRY(join_append(cx, &parts, t));
	return join_append(cx, &parts, t);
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
	Operand a = {.kind = OPERAND_TENSOR, .tensor = *t, .cached = &sample->cached};
	Operand b = {.kind = OPERAND_TENSOR};
	f64 value = 0;

	TRY(tensor_convert(cx, t, DT_f32, CAST_ROUND, &b.tensor));
	TRY(distance_between(cx, (Metric) variant, &a, &b, &(KnownQuery){0}, &value));
	return distance_pairwise(cx, (Metric) variant, t, &b.tensor, result);
}

CALL(maxsim)
{
	Tensor document;
	f64 score = 0;

	return tensor_convert(cx, t, DT_f32, CAST_ROUND, &document) &&
		   distance_maxsim(cx, METRIC_INNER, t, &document, &score) &&
		   number_result(cx, &score, result);
}

/* The sample's rows are the queries, and are searched several times over. */
static bool
search_rows(Context *cx, Search *search, const Tensor *t, Metric metric, Tensor *result)
{
	NeighborState *state = NULL;
	char *written = NULL;
	Tensor ids;

	TRY(question_of(cx, t, 9, metric, &search->lists.question) &&
		search_set_queries(cx, search, t));

	i32 length = search->lists.question.length;

	for (size_t i = 0; i < 30; i++)
	{
		Tensor row = {t->dtype,
					  {1, {length}},
					  (size_t) length,
					  (void *) row_of(t, i % row_count_of(t)).data,
					  NULL};

		TRY(search_add(cx, search, &row, (i64) i));
	}
	TRY(search_flush(cx, search));
	state = context_allocate(cx, neighbor_state_size(&search->lists.question, search->lists.count));
	TRY(state != NULL && lists_write(cx, &search->lists, state));

	UncheckedState given;

	TRY(state_write_text(cx, state, neighbor_state_bytes(state), &written) &&
		state_read_text(cx, written, strlen(written), &given) &&
		neighbor_state_check(cx, given.value, given.size, STATUS_BAD_TEXT));
	return lists_merge(cx, &search->lists, given.value) &&
		   lists_result(cx, &search->lists, &ids, result);
}

CALL(neighbors)
{
	Search search = {0};
	bool worked = search_rows(cx, &search, t, (Metric) variant, result);

	search_release(cx->host, &search);
	return worked;
}

typedef struct IndexParts
{
	Coder *coder;
	CodeQuery *query;
	Candidates *candidates;
} IndexParts;

/* Codes the sample's first elements as a row of the index, and searches for that row. */
static bool
search_codes(Context *cx, IndexParts *parts, const Tensor *t, Metric metric, Tensor *result)
{
	size_t length = LESSER(t->count, MAX_CODED_LENGTH);
	const Tensor query = {t->dtype, {1, {(i32) length}}, length, t->data, NULL};
	const Vector row = {t->dtype, t->data};
	RowCode code;
	f32 limit = 0;

	TRY(coder_create(cx, NULL, length, &parts->coder) && coder_sample(cx, parts->coder, row));
	coder_choose_centering(parts->coder);
	TRY(coder_code(cx, parts->coder, row, &code));
	TRY(code_query_create(cx, NULL, length, metric, &query, &parts->query) &&
		code_query_center(cx, parts->query, parts->coder->centering));
	TRY(candidates_create(cx, NULL, 1, 2, &parts->candidates));
	candidates_add_group(parts->candidates, 0, (CandidateGroup){2, 1, 1}, (const f32[]){2, 1}, 2);
	return candidates_select(cx, parts->candidates, 1, &limit) &&
		   tensor_from_data(cx, DT_f64, &(Shape){1, {2}}, (const f64[]){code.norm, limit}, result);
}

CALL(codes)
{
	IndexParts parts = {0};
	bool worked = t->count == 0 ? tensor_from_data(cx, t->dtype, &t->shape, t->data, result)
								: search_codes(cx, &parts, t, (Metric) variant, result);

	release(cx->host, parts.coder);
	release(cx->host, parts.query);
	release(cx->host, parts.candidates);
	return worked;
}

/* `variant` picks a program, whose second input is a small matrix of low rank. */
CALL(lapack)
{
	static const char *const programs[] = {
		"lstsq($2, $2) * reduce_sum(lstsq($1, $1)) * det($1) * reduce_sum(solve($1, inv($1)))",
		"reduce_sum(qr($1, 1)) * svd($1, 2) * reduce_sum(eigh($2[:][:2])) * cholesky($2[:1][:1])"};
	const Tensor deficient = {
		.dtype = DT_f64, .shape = {2, {2, 3}}, .count = 6, .data = (f64[]){1, 2, 3, 2, 4, 6}};
	Operand inputs[] = {{.kind = OPERAND_TENSOR, .tensor = *t},
						{.kind = OPERAND_TENSOR, .tensor = deficient}};

	return evaluate_text(cx, programs[variant], inputs, 2, result);
}

CALL(aggregate)
{
	Accumulator *state = NULL;
	UncheckedState other;
	Tensor wide;
	char *written = NULL;
	bool defined = false;

	TRY(accumulator_add(cx, &state, statistic_totals_kind(variant), t,
						variant == STATISTIC_weighted_avg));
	TRY(state_write_text(cx, state, accumulator_size(state), &written));
	TRY(state_read_text(cx, written, strlen(written), &other));
	TRY(accumulator_check_whole(cx, other.value, other.size, STATUS_BAD_TEXT));
	TRY(tensor_convert(cx, t, DT_f32, CAST_ROUND, &wide));
	TRY(accumulator_add(cx, &state, statistic_totals_kind(variant), &wide, 0));
	return accumulator_combine(cx, &state, other.value) &&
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
	Covariance *states[2] = {NULL};

	for (int row = 0; row < 9; row++)
		TRY(covariance_add(cx, &states[row % 2], t));
	return covariance_combine(cx, states[0], states[1]) && covariance_flush(cx, states[0]) &&
		   covariance_matrix(cx, states[0], result) && correlation_matrix(cx, states[0], result);
}

CALL(scattered)
{
	const i64 first[MAX_RANK] = {0};
	ScatteredSums *states[2] = {NULL};

	for (int row = 0; row < 4; row++)
		TRY(scattered_add(cx, &states[row % 2], &t->shape, first, t->shape.rank, row));
	return scattered_combine(cx, states[0], states[1]) && scattered_result(cx, states[0], result);
}

/* A frame of up to four rows. With `variant`, it is too large to keep more than three. */
CALL(moving)
{
	MovingFrame frame = {.memory_limit = variant ? 3 * (tensor_bytes(t) + 150) : SIZE_MAX};
	const Accumulator *state = NULL;
	bool defined = false;
	bool worked = true;

	for (int row = 0; worked && row < 6; row++)
		worked = (row % 3 != 2 || frame.is_too_large || moving_remove_oldest(cx, &frame)) &&
				 moving_add(cx, &frame, TOTALS_moments, t, 0) && moving_state(cx, &frame, &state);
	worked = worked && statistic_of(cx, state, STATISTIC_var_pop, result, &defined);
	moving_release(cx->host, &frame);
	return worked;
}

/* The equations have the sample as each of three operands. */
CALL(einsum)
{
	static const char *const equations[] = {"...,...,...", "ij,kj,kl->l", "ii,ji,kl->lj"};
	Operand inputs[2] = {{0}, {.kind = OPERAND_TENSOR, .tensor = *t}};

	operand_set_text(&inputs[0], equations[variant], strlen(equations[variant]), 1);
	return evaluate_text(cx, "einsum($1, $2, $2, $2)", inputs, 2, result);
}

/* Fits a model of this kind to multiples of the sample, and applies it to that. */
CALL(fit)
{
	StoredModel stored;
	Model model;

	return fit_sample_model(cx, (ModelKind) variant, t, &stored) &&
		   model_open(cx, stored.value, stored.size, STATUS_DAMAGED, &model) &&
		   apply_any_model(cx, &model, t, result);
}

#define ROW(call, variant) {#call " " #variant, call, variant},

#define PROGRAM(text) {text, program, 0},
/* On a stream along the first axis, in memory along the last, and on a whole stream. */
#define STREAM "maximum($1, minimum($2, $3))"
#define REDUCED(name)                        \
	PROGRAM(#name "_along(" STREAM ", {0})") \
	PROGRAM(#name "_along($1, {-1}, true)") PROGRAM(#name "(" STREAM ")")
#define ON_BOTH_AXES(before, after) PROGRAM(before "0" after) PROGRAM(before "-1" after)

/* clang-format off */
const EntryPoint entry_points[] = {
	PROGRAM("exp($1 / ($2 + $3)) * astype($2, float32)")
	PROGRAM("transpose($1) + fill_like(transpose($2), $3)")
	PROGRAM("matmul($1, transpose($2)) + $3")
	PROGRAM("relu(linear(astype($1, float64), $2, $3))")
	PROGRAM("linear(linear($1 + $3, $2), transpose($2))")
	PROGRAM("linear($1[0], $2) / norm(matmul($2[:][0], $2))")
	PROGRAM("gemm($1, $2, $3) - outer_product($3, $3)")
	PROGRAM("#1 = softmax($1); argmax(#1 * flip(#1, 0))")
	REDUCED(reduce_sum) REDUCED(reduce_prod) REDUCED(reduce_mean) REDUCED(reduce_min)
	REDUCED(reduce_median) REDUCED(reduce_std) REDUCED(norm) REDUCED(reduce_logsumexp)
	REDUCED(reduce_all) REDUCED(count_nonzero) REDUCED(argmax)
	PROGRAM("reduce_to_1d(maximum($1, $2), 0, $3)")
	PROGRAM("bucketize(" STREAM ", sort(flatten($1)[:20]))")
	PROGRAM("histogram(maximum($1, $2), 5, $3, reduce_max($1))")
	ON_BOTH_AXES("l2_normalize($1, ", ")") ON_BOTH_AXES("log_softmax($1, ", ")") PROGRAM("layer_norm($1)")
	ON_BOTH_AXES("cumsum($1, ", ")") ON_BOTH_AXES("cumprod($1, ", ")") ON_BOTH_AXES("diff($1, ", ")")
	ON_BOTH_AXES("sort($1, ", ", true)") ON_BOTH_AXES("argsort($1, ", ")")
	ON_BOTH_AXES("stack($1, $2 + $3, ", ")") ON_BOTH_AXES("roll($1, 1, ", ")")
	ON_BOTH_AXES("pad($1 + $2, ", ", 1, 1, $3)") PROGRAM("tile($1 + $2, $3)") PROGRAM("diag($1[:100])")
	ON_BOTH_AXES("take($1, ones_like(flatten($2)[:3], int8), ", ")")
	ON_BOTH_AXES("take_along_axis($1, zeros_like($2, int8), ", ")")
	PROGRAM("compress($1, $2[0], -1)") PROGRAM("one_hot(zeros_like($1, int8), 1)")
	ON_BOTH_AXES("power_spectrum($1, ", ")") ON_BOTH_AXES("irfft($1, $2, 34, ", ")")
	ON_BOTH_AXES("convolve($1, flatten($2)[:3], null, ", ")") PROGRAM("convolve($1, flatten($2)[:300])")
	PROGRAM("conv2d($1, expand_dims($2, 0), 2, 1)") PROGRAM("interp($1, sort(flatten($2)[:9]), flatten($1)[:9])")
	PROGRAM("resize($1, {4,7})") ROW(pad_frames, 0) PROGRAM("rfft($1, 0, 1)") ROW(encode, 0)
	ROW(resize_image, 0) ROW(batch, 0) PROGRAM("argmin_along(pairwise_distance($1, $2), {1})")
	 ON_BOTH_AXES("top_k($1, 2, ", ", 1)")
	ROW(text, TEXT_LITERAL) ROW(text, TEXT_JSON) ROW(binary, 0) ROW(npy, 0) ROW(npy, 1)
	ROW(safetensors, 0) ROW(construct, 0) ROW(order, 0)
	ROW(join, 0) ROW(join, -1) ROW(slice, 0) ROW(slice, -1)
	ROW(distance, METRIC_L1) ROW(distance, METRIC_L2) ROW(distance, METRIC_COSINE)
	ROW(maxsim, 0) ROW(neighbors, METRIC_COSINE) PROGRAM("unpackbits(packbits($1), 11)")
	ROW(codes, METRIC_L2) ROW(codes, METRIC_COSINE) ROW(lapack, 0) ROW(lapack, 1)
	ROW(aggregate, STATISTIC_sum) ROW(aggregate, STATISTIC_nanavg) ROW(aggregate, STATISTIC_weighted_avg)
	ROW(aggregate, STATISTIC_max) ROW(aggregate, STATISTIC_var_samp) ROW(aggregate, STATISTIC_nanstddev_pop)
	ROW(stack, 0) ROW(covariance, 0) ROW(scattered, 0) ROW(moving, 0) ROW(moving, 1)
	ROW(fit, MODEL_ENCODER) ROW(fit, MODEL_PCA) ROW(fit, MODEL_RIDGE) ROW(fit, MODEL_LOGISTIC) ROW(fit, MODEL_KMEANS)
	ROW(einsum, 0) ROW(einsum, 1) ROW(einsum, 2)
	PROGRAM("fill_nan($1, $2[0])") PROGRAM("bucketize($1[:][0], sort($2))")
	ON_BOTH_AXES("scatter($1, zeros_like(flatten($2)[:3], int8), $3, ", ")")
	PROGRAM("scatter_add($1, zeros_like(flatten($2)[:3], int8), $1[0])")
	PROGRAM("bincount(astype(flatten($1), uint8))") PROGRAM("argwhere($1)")
	ON_BOTH_AXES("reduce_quantiles($1, sigmoid(flatten($2)[:3]), ", ")")
	{NULL, NULL, 0}};
/* clang-format on */
