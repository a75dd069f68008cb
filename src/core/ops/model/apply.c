/* The operators that apply a model: predict, predict_proba and transform. All work in float64. */
#include "core/ops/model/apply.h"

#include "core/base/convert.h"
#include "core/ops/distance/nearest.h"
#include "core/ops/distance/pairwise.h"
#include "core/ops/model/samples.h"
#include "core/product/vector_product.h"

/* The rows of one step are whole tiles of the product's kernel, and stay in the L2 cache. */
#define STEP_ROWS ((size_t) 96)
#define STEP_ELEMENTS ((size_t) 1 << 16)

/* Fills `out` with the model's outputs for each of at most STEP_ROWS rows. */
typedef bool (*ApplyStep)(Context *cx, const Model *model, Vector rows, size_t count, f64 *out);

bool
model_check_sample(Context *cx, const Model *model, const Shape *shape)
{
	if (shape->rank == 1 && (size_t) shape->lengths[0] == model->width)
		return true;
	return FAIL(cx, STATUS_DATA, "the model was fitted on shape (%zu), and x has shape %s",
				model->width, shape_text(shape).text);
}

static size_t
rows_per_step(const Model *model)
{
	return GREATER(LESSER(STEP_ELEMENTS / GREATER(model->width, model->outputs), STEP_ROWS), 1);
}

static bool
check_rows(Context *cx, const Model *model, Vector rows, size_t count)
{
	f64 largest = 0;

	for (size_t row = 0; row < count; row++)
		TRY(check_sample_values(cx, rows.dtype, vector_from(rows, row * model->width).data,
								model->width, &largest));
	return true;
}

static __attribute__((noinline)) bool
fail_sums(Context *cx, const Model *model, Vector rows, size_t count)
{
	return check_rows(cx, model, rows, count) &&
		   FAIL(cx, STATUS_RANGE, "the model's result overflows float64");
}

/* A NaN or an infinity spreads to its row's sums, so the rows need a look only after one. */
static inline __attribute__((always_inline)) bool
check_sums(Context *cx, const Model *model, Vector rows, size_t count, const f64 *sums,
		   size_t sum_count)
{
	bool is_finite = true;

	for (size_t i = 0; i < sum_count; i++)
		is_finite &= fabs(sums[i]) <= DBL_MAX;
	return is_finite || fail_sums(cx, model, rows, count);
}

static bool
multiply(Context *cx, const Model *model, ModelPart matrix, Vector rows, size_t count, f64 *out)
{
	return vector_multiply(
		cx, &(VectorProduct){.computed = DT_f64,
							 .rows = count,
							 .outputs = model->outputs,
							 .depth = model->width,
							 .vectors = rows.data,
							 .vector_dtype = rows.dtype,
							 .weights = {model->parts[matrix].data, true, model->width},
							 .weights_dtype = DT_f64,
							 .cached = model->cached,
							 .out = out,
							 .out_dtype = DT_f64});
}

/* For a model with one row of weights. */
static inline bool
regress(Context *cx, const Model *model, Vector rows, size_t count, f64 *out)
{
	Vector weights = {DT_f64, model->parts[PART_WEIGHTS].data};
	f64 bias = *(const f64 *) model->parts[PART_BIAS].data;
	DistanceSums sums;

	for (size_t row = 0; row < count; row++)
	{
		TRY(sum_terms(cx, METRIC_INNER, vector_from(rows, row * model->width), weights,
					  model->width, &sums));
		out[row] = sums.terms + bias;
	}
	return check_sums(cx, model, rows, count, out, count);
}

/* Of two classes, the first scores 0. */
static bool
score_classes(Context *cx, const Model *model, Vector rows, size_t count, f64 *out)
{
	const f64 *bias = model->parts[PART_BIAS].data;

	if (model->outputs == 2)
	{
		TRY(regress(cx, model, rows, count, out));
		for (size_t row = count; row-- > 0;)
		{
			out[2 * row + 1] = out[row];
			out[2 * row] = 0;
		}
		return true;
	}
	TRY(multiply(cx, model, PART_WEIGHTS, rows, count, out));
	for (size_t row = 0; row < count; row++)
		for (size_t i = 0; i < model->outputs; i++)
			out[row * model->outputs + i] += bias[i];
	return check_sums(cx, model, rows, count, out, count * model->outputs);
}

static size_t
first_greatest(const f64 *values, size_t count)
{
	size_t best = 0;

	for (size_t i = 1; i < count; i++)
		best = values[i] > values[best] ? i : best;
	return best;
}

bool
model_classify(Context *cx, const Model *model, Vector rows, size_t count, size_t *classes)
{
	size_t step = LESSER(rows_per_step(model), count);
	f64 *scores = NULL;

	TRY(ALLOCATE(cx, scores, step * model->outputs));
	for (size_t first = 0; first < count; first += step)
	{
		size_t own = LESSER(step, count - first);

		TRY(context_continue(cx) &&
			score_classes(cx, model, vector_from(rows, first * model->width), own, scores));
		for (size_t row = 0; row < own; row++)
			classes[first + row] = first_greatest(scores + row * model->outputs, model->outputs);
	}
	context_drop(cx, scores);
	return true;
}

static bool
estimate_probabilities(Context *cx, const Model *model, Vector rows, size_t count, f64 *out)
{
	size_t classes = model->outputs;

	TRY(score_classes(cx, model, rows, count, out));
	for (f64 *row = out; row < out + count * classes; row += classes)
	{
		f64 greatest = row[first_greatest(row, classes)];

		for (size_t i = 0; i < classes; i++)
			row[i] -= greatest;
	}
	kernel_for_operation(cx->host->kernels, OP_exp, DT_f64)(out, (const void *[MAX_ARITY]){out},
															count * classes);
	for (f64 *row = out; row < out + count * classes; row += classes)
	{
		f64 total = 0;

		for (size_t i = 0; i < classes; i++)
			total += row[i];
		for (size_t i = 0; i < classes; i++)
			row[i] /= total;
	}
	return true;
}

/* The mean is subtracted first, so that a large one costs no precision. */
static bool
project(Context *cx, const Model *model, Vector rows, size_t count, f64 *out)
{
	const f64 *variances = model->parts[PART_EXPLAINED_VARIANCE].data;
	bool whitens = *(const b8 *) model->parts[PART_WHITEN].data != 0;
	Kernel subtract = kernel_for_operation(cx->host->kernels, OP_subtract, DT_f64);
	f64 *centered = NULL;

	TRY(ALLOCATE(cx, centered, count * model->width));
	TRY(convert_elements(cx, centered, DT_f64, rows.data, rows.dtype, count * model->width,
						 CAST_ROUND));
	for (f64 *row = centered; row < centered + count * model->width; row += model->width)
		subtract(row, (const void *[MAX_ARITY]){row, model->parts[PART_MEAN].data}, model->width);
	TRY(multiply(cx, model, PART_COMPONENTS, (Vector){DT_f64, centered}, count, out));
	context_drop(cx, centered);
	for (size_t i = 0; whitens && i < model->outputs; i++)
	{
		f64 spread = GREATER(sqrt(variances[i]), DBL_EPSILON);

		for (size_t row = 0; row < count; row++)
			out[row * model->outputs + i] /= spread;
	}
	return check_sums(cx, model, rows, count, out, count * model->outputs);
}

static bool
measure_centers(Context *cx, const Model *model, Vector rows, size_t count, f64 *out)
{
	Tensor points = {rows.dtype,
					 {2, {(i32) count, (i32) model->width}},
					 count * model->width,
					 (void *) rows.data,
					 NULL};
	Tensor distances;
	int mark = cx->held_count;

	TRY(check_rows(cx, model, rows, count));
	TRY(distance_pairwise(cx, METRIC_L2, &points, &model->parts[PART_CENTERS], &distances));
	memcpy(out, distances.data, tensor_bytes(&distances));
	context_release(cx, mark);
	return true;
}

static __attribute__((noinline)) bool
number_centers(Context *cx, const Model *model, Vector rows, size_t count, f64 *out)
{
	Operand centers = {
		.kind = OPERAND_TENSOR, .tensor = model->parts[PART_CENTERS], .cached = model->cached};
	i64 *positions = NULL;

	TRY(check_rows(cx, model, rows, count) && ALLOCATE(cx, positions, count));
	TRY(nearest_centers(cx, METRIC_L2, &centers, rows, count, positions, NULL));
	for (size_t row = 0; row < count; row++)
		out[row] = (f64) positions[row];
	context_drop(cx, positions);
	return true;
}

static inline const Model *
model_of(const Call *call)
{
	return call->args[0]->tensor.data;
}

static inline Vector
rows_of(const Call *call)
{
	return (Vector){call->args[1]->tensor.dtype, call->args[1]->tensor.data};
}

/* The operator's variant is the kinds of model that it suits. */
static bool
infer_vector(Context *cx, const Call *call, Operand *result)
{
	const Model *model = model_of(call);
	const Tensor *x = &call->args[1]->tensor;

	TRY(model_check_kind(cx, model, (unsigned) call->op->variant, call->op->name));
	TRY(model_check_sample(cx, model, &x->shape));
	result->tensor.dtype = dtype_computed_in(dtype_real(x->dtype));
	result->tensor.shape = (Shape){1, {(i32) model->outputs}};
	return true;
}

static bool
infer_prediction(Context *cx, const Call *call, Operand *result)
{
	TRY(infer_vector(cx, call, result));
	infer_number(result, DT_f64);
	return true;
}

static bool
run_prediction(Context *cx, const Call *call, Tensor *result)
{
	const Model *model = model_of(call);

	return model->kind == MODEL_RIDGE
			   ? regress(cx, model, rows_of(call), result->count, result->data)
			   : number_centers(cx, model, rows_of(call), result->count, result->data);
}

static bool
run_vector(Context *cx, const Call *call, Tensor *result)
{
	const Model *model = model_of(call);
	ApplyStep apply = model->kind == MODEL_LOGISTIC ? estimate_probabilities
					  : model->kind == MODEL_PCA	? project
													: measure_centers;
	size_t count = GREATER(call->rows, 1);
	size_t step = LESSER(rows_per_step(model), count);
	f64 *outputs = NULL;

	TRY(tensor_allocate(cx, result) && ALLOCATE(cx, outputs, step * model->outputs));
	for (size_t first = 0; first < count; first += step)
	{
		size_t own = LESSER(step, count - first);

		TRY(context_continue(cx) &&
			apply(cx, model, vector_from(rows_of(call), first * model->width), own, outputs));
		TRY(convert_elements(cx, tensor_at(result, first * model->outputs), result->dtype, outputs,
							 DT_f64, own * model->outputs, CAST_EXPLICIT));
	}
	context_drop(cx, outputs);
	return true;
}

/* One row of weights makes no product of matrices, so a long x would only lose by being copied. */
static bool
can_batch_model(const Call *call)
{
	const Model *model = model_of(call);
	bool has_matrix = model->outputs > (model->kind == MODEL_LOGISTIC ? 2 : 1);

	return has_matrix || tensor_bytes(&call->args[1]->tensor) <= SHORT_SAMPLE_BYTES;
}

#define APPLIES_MODEL(function, kinds, result)                                           \
	.name = #function, .kind = OPERATOR_OTHER,                                           \
	PARAMETERS(PARAMETER(model, MODEL), PARAMETER(x, TENSOR)), .variant = (int) (kinds), \
	.infer = infer_##result, .run = run_##result, .batch = run_##result,                 \
	.can_batch = can_batch_model, .batches_as_product = true

OPERATOR(predict) = {
	APPLIES_MODEL(predict, KIND_BIT(MODEL_RIDGE) | KIND_BIT(MODEL_KMEANS), prediction), .cost = 2};
OPERATOR(predict_proba) = {APPLIES_MODEL(predict_proba, KIND_BIT(MODEL_LOGISTIC), vector),
						   .cost = 4};
OPERATOR(transform) = {
	APPLIES_MODEL(transform, KIND_BIT(MODEL_PCA) | KIND_BIT(MODEL_KMEANS), vector), .cost = 16};
