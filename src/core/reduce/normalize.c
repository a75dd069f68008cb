/* Functions that rescale each lane by its own statistics. */
#include "core/reduce/normalize.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/reduce/lanes.h"
#include "core/reduce/moments.h"
#include "core/reduce/norms.h"

/* Either as many whole lanes as fit in a block, or one long lane; of float32 or float64. */
typedef struct Group
{
	Context *cx;
	Stream stream;
	size_t rows;
	size_t length;
	Folder folder;
} Group;

/* Has the Folder read the group's lanes from `data`, as one batch. */
static Folder *
look_at(Group *group, const void *data)
{
	Tensor *tensor = &group->stream.tensor;

	tensor->shape.rank = 2;
	tensor->shape.lengths[0] = (i32) group->rows;
	tensor->shape.lengths[1] = (i32) group->length;
	tensor->count = group->rows * group->length;
	tensor->data = (void *) data;
	folder_start(&group->folder, group->cx, &group->stream, 1 << 1);
	folder_next(&group->folder);
	return &group->folder;
}

/* out = (in - shifts) / divisors, or the exponential of that. */
static inline bool
rescale(const Group *group, void *out, const void *in, const f64 *shifts, const f64 *divisors,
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
l2_normalize(Group *group, void *out, const void *in)
{
	f64 norms[FOLD_BATCH];
	bool extreme = false;

	TRY(batch_norms(look_at(group, in), false, 2, norms));
	for (size_t i = 0; i < group->rows; i++)
		extreme |= norms[i] != 0 && !isnormal(norms[i]);

	/* A float64 lane's norm may itself be too large or too small. A power of two loses nothing. */
	if (extreme && group->stream.tensor.dtype == DT_f64)
	{
		for (size_t i = 0; i < group->rows; i++)
			norms[i] = isinf(norms[i]) ? 0x1p16 : norms[i] < DBL_MIN ? 0x1p-64 : 1;
		TRY(rescale(group, out, in, NULL, norms, false));
		in = out;
		TRY(batch_norms(look_at(group, in), false, 2, norms));
	}
	for (size_t i = 0; i < group->rows; i++)
		norms[i] = norms[i] == 0 ? 1 : norms[i];
	return rescale(group, out, in, NULL, norms, false);
}

static __attribute__((noinline)) bool
layer_norm(Group *group, void *out, const void *in, f64 eps)
{
	f64 means[FOLD_BATCH];
	f64 spreads[FOLD_BATCH];

	TRY(batch_moments(look_at(group, in), false, 0, means, spreads));
	for (size_t i = 0; i < group->rows; i++)
		spreads[i] = sqrt(spreads[i] + eps);
	return rescale(group, out, in, means, spreads, false);
}

/* `out` must be apart from `in`. */
static __attribute__((noinline)) bool
softmax(Group *group, void *out, const void *in, bool logarithm)
{
	f64 most[FOLD_BATCH];
	f64 sums[FOLD_BATCH];
	const void *operands[MAX_ARITY] = {sums, sums, sums, sums};

	TRY(fold_batch(look_at(group, in), &(FoldPass){.fold = FOLD_MAX}, most));
	TRY(rescale(group, out, in, most, NULL, true));
	TRY(fold_batch(look_at(group, out), &(FoldPass){.fold = FOLD_SUM}, sums));
	if (!logarithm)
		return rescale(group, out, out, NULL, sums, false);

	/* In two steps, because a large maximum would swallow the logarithm. */
	kernel_for_operation(group->cx->host->kernels, OP_ln, DT_f64)(sums, operands, group->rows);
	return rescale(group, out, in, most, NULL, false) &&
		   rescale(group, out, out, sums, NULL, false);
}

static bool
normalize_group(Group *group, Normalization kind, f64 eps, void *out, const void *in)
{
	if (kind == NORMALIZE_L2)
		return l2_normalize(group, out, in);
	if (kind == NORMALIZE_LAYER)
		return layer_norm(group, out, in, eps);
	return softmax(group, out, in, kind == NORMALIZE_LOG_SOFTMAX);
}

static bool
normalize_lanes(Context *cx, const Lanes *lanes, Normalization kind, f64 eps, const Tensor *result)
{
	const Tensor *source = &lanes->tensor;
	DType working = dtype_computed_in(result->dtype);
	size_t most =
		source->count <= STREAM_BLOCK ? lanes->count : GREATER(STREAM_BLOCK / lanes->length, 1);
	size_t bytes = most * lanes->length * dtype_size(working);
	void *widened = NULL;
	void *unrounded = NULL;
	Group group;

	TRY(source->dtype == working || (widened = context_allocate(cx, bytes)) != NULL);
	TRY(result->dtype == working || (unrounded = context_allocate(cx, bytes)) != NULL);
	group.cx = cx;
	group.length = lanes->length;
	group.stream.runner = NULL;
	group.stream.tensor.dtype = working;
	group.stream.tensor.stored = NULL;
	for (size_t done = 0; done < lanes->count; done += most)
	{
		const void *in = tensor_at(source, done * lanes->length);
		void *out = tensor_at(result, done * lanes->length);

		group.rows = LESSER(most, lanes->count - done);

		size_t count = group.rows * lanes->length;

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
	Lanes lanes;

	if (!(eps >= 0))
		return FAIL(cx, STATUS_PARAMETER, "eps must be 0 or more, not %s",
					element_text(cx->host, DT_f64, &eps).text);
	return lanes_open(cx, source, axis, &lanes) &&
		   lanes_new(cx, &lanes, dtype_real(source->dtype), lanes.length, result) &&
		   normalize_lanes(cx, &lanes, kind, eps, result) && lanes_close(cx, &lanes, result);
}
