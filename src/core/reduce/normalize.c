/* Functions that rescale each line by its own statistics. */
#include "core/reduce/normalize.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/reduce/lines.h"
#include "core/reduce/moments.h"
#include "core/reduce/norms.h"

/* Either as many whole lines as fit in a block, or one long line; of float32 or float64. */
typedef struct LineGroup
{
	Context *cx;
	Stream stream;
	size_t rows;
	size_t length;
	Reducer reducer;
} LineGroup;

/* Starts a Reducer over `data`, with one output for each of the group's lines. */
static Reducer *
reducer_over(LineGroup *group, const void *data)
{
	Tensor *tensor = &group->stream.tensor;

	tensor->shape.rank = 2;
	tensor->shape.lengths[0] = (i32) group->rows;
	tensor->shape.lengths[1] = (i32) group->length;
	tensor->count = group->rows * group->length;
	tensor->data = (void *) data;
	reducer_start(&group->reducer, group->cx, &group->stream, 1 << 1);
	reducer_next_group(&group->reducer);
	return &group->reducer;
}

/* out = (in - shifts) / divisors, or the exponential of that. */
static inline bool
rescale(const LineGroup *group, void *out, const void *in, const f64 *shifts, const f64 *divisors,
		bool exponentiate)
{
	const Kernels *kernels = group->cx->host->kernels;
	DType dtype = group->stream.tensor.dtype;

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
	if (extreme && group->stream.tensor.dtype == DT_f64)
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

static __attribute__((noinline)) bool
layer_norm(LineGroup *group, void *out, const void *in, f64 eps)
{
	f64 means[MAX_GROUP_OUTPUTS];
	f64 spreads[MAX_GROUP_OUTPUTS];

	TRY(group_moments(reducer_over(group, in), false, 0, means, spreads));
	for (size_t i = 0; i < group->rows; i++)
		spreads[i] = sqrt(spreads[i] + eps);
	return rescale(group, out, in, means, spreads, false);
}

/* `out` must be apart from `in`. */
static __attribute__((noinline)) bool
softmax(LineGroup *group, void *out, const void *in, bool logarithm)
{
	f64 most[MAX_GROUP_OUTPUTS];
	f64 sums[MAX_GROUP_OUTPUTS];
	const void *operands[MAX_ARITY] = {sums, sums, sums, sums};

	TRY(fold_group(reducer_over(group, in), &(FoldPass){.fold = FOLD_MAX}, most));
	TRY(rescale(group, out, in, most, NULL, true));
	TRY(fold_group(reducer_over(group, out), &(FoldPass){.fold = FOLD_SUM}, sums));
	if (!logarithm)
		return rescale(group, out, out, NULL, sums, false);

	/* In two steps, because a large maximum would swallow the logarithm. */
	kernel_for_operation(group->cx->host->kernels, OP_ln, DT_f64)(sums, operands, group->rows);
	return rescale(group, out, in, most, NULL, false) &&
		   rescale(group, out, out, sums, NULL, false);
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
	void *widened = NULL;
	void *unrounded = NULL;
	LineGroup group;

	TRY(source->dtype == working || (widened = context_allocate(cx, bytes)) != NULL);
	TRY(result->dtype == working || (unrounded = context_allocate(cx, bytes)) != NULL);
	group.cx = cx;
	group.length = lines->length;
	group.stream.runner = NULL;
	group.stream.tensor.dtype = working;
	group.stream.tensor.stored = NULL;
	for (size_t done = 0; done < lines->count; done += most)
	{
		const void *in = tensor_at(source, done * lines->length);
		void *out = tensor_at(result, done * lines->length);

		group.rows = LESSER(most, lines->count - done);

		size_t count = group.rows * lines->length;

		TRY(done == 0 || context_continue(cx));
		if (widened != NULL)
			TRY(convert_elements(cx, widened, working, in, source->dtype, count, CAST_ROUND));
		TRY(normalize_group(&group, kind, eps, unrounded != NULL ? unrounded : out,
							widened != NULL ? widened : in));
		if (unrounded != NULL)
			TRY(convert_elements(cx, out, result->dtype, unrounded, working, count, CAST_ROUND));
	}
	return true;
}

bool
tensor_normalize(Context *cx, const Tensor *source, Normalization kind, i32 axis, f64 eps,
				 Tensor *result)
{
	Lines lines;

	if (!(eps >= 0))
		return FAIL(cx, STATUS_PARAMETER, "eps must be 0 or more, not %s",
					element_text(cx->host, DT_f64, &eps).text);
	return lines_open(cx, source, axis, &lines) &&
		   lines_new(cx, &lines, dtype_real(source->dtype), lines.length, result) &&
		   normalize_lines(cx, &lines, kind, eps, result) && lines_close(cx, &lines, result);
}
