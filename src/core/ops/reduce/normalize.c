/* Functions that rescale each line by its own statistics. */
#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/ops/lines.h"
#include "core/ops/reduce/moments.h"
#include "core/ops/reduce/norms.h"

typedef enum Normalization
{
	NORMALIZE_L2,
	NORMALIZE_LAYER,
	NORMALIZE_SOFTMAX,
	NORMALIZE_LOG_SOFTMAX
} Normalization;

/* Either as many whole lines as fit in a block, or one long line. */
typedef struct LineGroup
{
	Context *cx;
	size_t rows;
	size_t length;
	/* What the lines are converted to and computed in: float32 or float64. */
	DType dtype;
	/* The lines as they were given. */
	DType source_dtype;
	const void *source;
	/* What the Reducer reads. */
	Tensor tensor;
	Stream stream;
	Reducer reducer;
} LineGroup;

/* Starts a Reducer with one output for each of the `rows` lines at `data`. */
static Reducer *
reducer_over_lines(LineGroup *group, DType dtype, const void *data, size_t rows)
{
	Tensor *tensor = &group->tensor;

	tensor->dtype = dtype;
	tensor->shape.rank = 2;
	tensor->shape.lengths[0] = (i32) rows;
	tensor->shape.lengths[1] = (i32) group->length;
	tensor->count = rows * group->length;
	tensor->data = (void *) data;
	reducer_start_lines(&group->reducer, group->cx, &group->stream, rows, group->length);
	reducer_next_group(&group->reducer);
	return &group->reducer;
}

/* The same for all of the group's lines, in the dtype that they are computed in. */
static Reducer *
reducer_over(LineGroup *group, const void *data)
{
	return reducer_over_lines(group, group->dtype, data, group->rows);
}

static void *
line_at(const LineGroup *group, DType dtype, const void *data, size_t row)
{
	return (char *) data + row * group->length * dtype_size(dtype);
}

/* out = (in - shifts) / divisors, or the exponential of that. */
static inline bool
rescale(const LineGroup *group, void *out, const void *in, const f64 *shifts, const f64 *divisors,
		bool exponentiate)
{
	const Kernels *kernels = group->cx->host->kernels;
	DType dtype = group->dtype;

	for (size_t done = 0; done < group->length; done += STREAM_BLOCK)
	{
		size_t columns = LESSER(STREAM_BLOCK, group->length - done);
		void *piece = (char *) out + done * dtype_size(dtype);
		const void *operands[MAX_ARITY] = {piece, piece, piece, piece};

		if (done > 0)
			TRY(context_continue(group->cx));
		kernels->folds->rescale[dtype](piece, (const char *) in + done * dtype_size(dtype),
									   group->rows, columns, shifts, divisors);
		if (exponentiate)
			kernel_for_operation(kernels, OP_exp, dtype)(piece, operands, group->rows * columns);
	}
	return true;
}

static bool
l2_normalize(LineGroup *group, void *out, const void *in)
{
	f64 norms[MAX_GROUP_OUTPUTS];
	bool extreme = false;

	TRY(group_norms(reducer_over(group, in), false, 2, norms));
	for (size_t i = 0; i < group->rows; i++)
		extreme |= norms[i] != 0 && !isnormal(norms[i]);

	/* A norm that is outside float64's normal range is taken again, of the line times 2^k. */
	if (extreme && group->dtype == DT_f64)
	{
		for (size_t i = 0; i < group->rows; i++)
			norms[i] = isinf(norms[i]) ? 0x1p16 : norms[i] < DBL_MIN ? 0x1p-64 : 1;
		TRY(rescale(group, out, in, NULL, norms, false));
		in = out;
		TRY(group_norms(reducer_over(group, in), false, 2, norms));
	}
	for (size_t i = 0; i < group->rows; i++)
		norms[i] = norms[i] == 0 ? 1 : norms[i];
	return rescale(group, out, in, NULL, norms, false);
}

/* Writes the layer norm of one line, an element at a time. */
typedef struct LayerNormWriter
{
	ShiftedMoments moments;
	/* Each deviation is divided by both, since their product may be out of range. */
	f64 divisors[2];
	DType dtype;
	void *out;
	size_t written;
} LayerNormWriter;

static void
write_layer_norm(void *argument, size_t output, Element x)
{
	LayerNormWriter *writer = argument;
	f64 deviation = shifted_value(&writer->moments, x) - writer->moments.mean;
	f64 value = deviation / writer->divisors[0] / writer->divisors[1];

	if (writer->dtype == DT_f32)
		((f32 *) writer->out)[writer->written++] = (f32) value;
	else
		((f64 *) writer->out)[writer->written++] = value;
}

/* The slow way, from the source's own elements. */
static __attribute__((noinline)) bool
redo_layer_norm(LineGroup *group, void *out, size_t row, f64 eps)
{
	Reducer *reducer = reducer_over_lines(
		group, group->source_dtype, line_at(group, group->source_dtype, group->source, row), 1);
	LayerNormWriter writer = {.dtype = group->dtype, .out = line_at(group, group->dtype, out, row)};
	f64 count = (f64) group->length;

	TRY(group_shifted_moments(reducer, false, &count, &writer.moments));

	f64 scale = writer.moments.scale;
	f64 scaled_eps = eps * scale * scale;

	/* Beside an eps that overflows when it is scaled, the variance is nothing. */
	writer.divisors[0] =
		sqrt(isinf(scaled_eps) ? eps : writer.moments.squares / count + scaled_eps);
	writer.divisors[1] = isinf(scaled_eps) ? scale : 1;
	return reducer_visit(reducer, false, write_layer_norm, &writer);
}

static __attribute__((noinline)) bool
layer_norm(LineGroup *group, void *out, const void *in, f64 eps)
{
	/* The mean's rounding goes straight into each result, so float64 has few digits to spare. */
	f64 least_ratio = group->dtype == DT_f64 ? 0x1p-20 : 0x1p-40;
	f64 counts[MAX_GROUP_OUTPUTS];
	f64 means[MAX_GROUP_OUTPUTS];
	f64 squares[MAX_GROUP_OUTPUTS];
	f64 divisors[MAX_GROUP_OUTPUTS];
	size_t rows = group->rows;

	TRY(group_moments(reducer_over(group, in), false, counts, means, squares));
	for (size_t i = 0; i < rows; i++)
		divisors[i] = sqrt(squares[i] / counts[i] + eps);
	TRY(rescale(group, out, in, means, divisors, false));
	for (size_t i = 0; i < rows; i++)
		if (!moments_are_accurate(group->source_dtype, counts[i], means[i], squares[i],
								  least_ratio))
			TRY(redo_layer_norm(group, out, i, eps));
	return true;
}

/*
 * A line of exponentials whose sum is near 1 is a single 1 among small terms, and their digits were
 * rounded away. This overwrites the 1, and takes the logarithm as log1p() of the rest.
 */
static __attribute__((noinline)) bool
redo_log_sum(LineGroup *group, void *line, f64 *log_sum)
{
	const void *operands[MAX_ARITY] = {log_sum, log_sum, log_sum, log_sum};
	Reducer *reducer = reducer_over_lines(group, group->dtype, line, 1);
	f64 position = 0;

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_FIND, .given = &(f64){1}}, &position));
	memset((char *) line + (size_t) position * dtype_size(group->dtype), 0,
		   dtype_size(group->dtype));
	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_SUM}, log_sum));
	kernel_for_operation(group->cx->host->kernels, OP_log1p, DT_f64)(log_sum, operands, 1);
	return true;
}

/* `out` must be apart from `in`. */
static __attribute__((noinline)) bool
softmax(LineGroup *group, void *out, const void *in, bool logarithm)
{
	/* A sum in float64 has 29 more bits than float32 needs. */
	f64 least_accurate_log = group->dtype == DT_f64 ? 0x1p-4 : 0x1p-24;
	f64 most[MAX_GROUP_OUTPUTS];
	f64 sums[MAX_GROUP_OUTPUTS];
	const void *operands[MAX_ARITY] = {sums, sums, sums, sums};

	TRY(fold_group(reducer_over(group, in), &(FoldPass){.fold = FOLD_MAX}, most));
	TRY(rescale(group, out, in, most, NULL, true));
	TRY(fold_group(reducer_over(group, out), &(FoldPass){.fold = FOLD_SUM}, sums));
	if (!logarithm)
		return rescale(group, out, out, NULL, sums, false);

	kernel_for_operation(group->cx->host->kernels, OP_ln, DT_f64)(sums, operands, group->rows);
	for (size_t i = 0; i < group->rows; i++)
		if (sums[i] < least_accurate_log)
			TRY(redo_log_sum(group, line_at(group, group->dtype, out, i), &sums[i]));
	/* In two steps, because a large maximum would swallow the logarithm. */
	return rescale(group, out, in, most, NULL, false) &&
		   rescale(group, out, out, sums, NULL, false);
}

/* Softmax needs only differences, so 64-bit integers are subtracted before they are rounded. */
static __attribute__((noinline)) bool
subtract_maxima(LineGroup *group, f64 *out)
{
	const u64 *in = group->source;
	u64 most[MAX_GROUP_OUTPUTS];

	TRY(fold_group(reducer_over_lines(group, group->source_dtype, in, group->rows),
				   &(FoldPass){.fold = FOLD_MAX, .exact = true}, most));
	for (size_t row = 0; row < group->rows; row++, in += group->length, out += group->length)
		for (size_t done = 0; done < group->length; done += STREAM_BLOCK)
		{
			size_t end = LESSER(done + STREAM_BLOCK, group->length);

			TRY(done == 0 || context_continue(group->cx));
			for (size_t i = done; i < end; i++)
				out[i] = 0 - (f64) (most[row] - in[i]);
		}
	return true;
}

static bool
normalize_group(LineGroup *group, Normalization kind, f64 eps, void *out, const void *in)
{
	if (kind == NORMALIZE_L2)
		return l2_normalize(group, out, in);
	if (kind == NORMALIZE_LAYER)
		return layer_norm(group, out, in, eps);
	return softmax(group, out, in, kind == NORMALIZE_LOG_SOFTMAX);
}

static bool
normalize_lines(Context *cx, const Lines *lines, Normalization kind, f64 eps, const Tensor *result)
{
	const Tensor *source = &lines->tensor;
	DType working = dtype_computed_in(result->dtype);
	size_t most =
		source->count <= STREAM_BLOCK ? lines->count : GREATER(STREAM_BLOCK / lines->length, 1);
	size_t bytes = most * lines->length * dtype_size(working);
	bool is_softmax = kind == NORMALIZE_SOFTMAX || kind == NORMALIZE_LOG_SOFTMAX;
	void *widened = NULL;
	void *unrounded = NULL;
	LineGroup group;

	TRY(source->dtype == working || (widened = context_allocate(cx, bytes)) != NULL);
	TRY(result->dtype == working || (unrounded = context_allocate(cx, bytes)) != NULL);
	group.cx = cx;
	group.length = lines->length;
	group.dtype = working;
	group.source_dtype = source->dtype;
	group.tensor.stored = NULL;
	group.stream = (Stream){&group.tensor, NULL};
	for (size_t done = 0; done < lines->count; done += most)
	{
		const void *in = tensor_at(source, done * lines->length);
		void *out = tensor_at(result, done * lines->length);

		group.source = in;
		group.rows = LESSER(most, lines->count - done);

		size_t count = group.rows * lines->length;

		TRY(done == 0 || context_continue(cx));
		if (widened != NULL && is_softmax && dtype_exceeds_f64(source->dtype))
			TRY(subtract_maxima(&group, widened));
		else if (widened != NULL)
			TRY(convert_elements(cx, widened, working, in, source->dtype, count, CAST_ROUND));
		TRY(normalize_group(&group, kind, eps, unrounded != NULL ? unrounded : out,
							widened != NULL ? widened : in));
		if (unrounded != NULL)
			TRY(convert_elements(cx, out, result->dtype, unrounded, working, count, CAST_ROUND));
	}
	return true;
}

/*
 * The second argument is the axis, an option, or else eps, a number. Each defaults for the other.
 */
static bool
infer_normalization(Context *cx, const Call *call, Operand *result)
{
	int axis = 0;

	result->tensor.dtype = dtype_real(result->tensor.dtype);
	return call_axis(cx, call, 1, -1, &axis);
}

static bool
run_normalization(Context *cx, const Call *call, Tensor *result)
{
	Tensor source = call_tensor(call, 0);
	f64 eps = number_or(call->args[1], 1e-5);
	Lines lines;
	int axis = 0;

	if (!(eps >= 0))
		return FAIL(cx, STATUS_PARAMETER, "eps must be 0 or more, not %s",
					element_text(cx->host, DT_f64, &eps).text);
	return call_axis(cx, call, 1, -1, &axis) && lines_open(cx, &source, axis, &lines) &&
		   lines_new(cx, &lines, result->dtype, lines.length, result) &&
		   normalize_lines(cx, &lines, (Normalization) call->op->variant, eps, result) &&
		   lines_close(cx, &lines, result);
}

#define NORMALIZATION(label, which, time, ...)         \
	OPERATOR(label) = {                                \
		.name = #label,                                \
		.kind = OPERATOR_OTHER,                        \
		PARAMETERS(PARAMETER(t, TENSOR), __VA_ARGS__), \
		.variant = (which),                            \
		.cost = (time),                                \
		.infer = infer_normalization,                  \
		.run = run_normalization,                      \
		.batch = run_normalization,                    \
	}

NORMALIZATION(softmax, NORMALIZE_SOFTMAX, 15, OPTIONAL(axis, INTEGER));
NORMALIZATION(log_softmax, NORMALIZE_LOG_SOFTMAX, 15, OPTIONAL(axis, INTEGER));
NORMALIZATION(l2_normalize, NORMALIZE_L2, 4, OPTIONAL(axis, INTEGER));
NORMALIZATION(layer_norm, NORMALIZE_LAYER, 6, OPTIONAL(eps, NUMBER));
