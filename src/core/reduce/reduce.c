/* Reductions within one tensor: their dtypes, their shapes and their checks. */
#include "core/reduce/reduce.h"

#include "core/base/element_text.h"
#include "core/reduce/lanes.h"
#include "core/reduce/moments.h"
#include "core/reduce/norms.h"
#include "core/reduce/quantile.h"

static DType
result_dtype(Reducer reducer, DType dtype)
{
	if (reducer == REDUCE_SUM || reducer == REDUCE_PROD)
		return dtype_summed(dtype);
	if (reducer == REDUCE_MIN || reducer == REDUCE_MAX)
		return dtype;
	if (reducer == REDUCE_ANY || reducer == REDUCE_ALL)
		return DT_b8;
	return reducer >= REDUCE_NONZERO ? DT_i64 : dtype_real(dtype);
}

static bool
is_wider_than_f64(DType dtype)
{
	return dtype == DT_i64 || dtype == DT_u64;
}

/* What a batch's results are before they become the result's dtype. */
static DType
total_dtype(Reducer reducer, DType dtype)
{
	if (reducer > REDUCE_MAX)
		return DT_f64;

	DType result = result_dtype(reducer, dtype);

	return is_wider_than_f64(result) ? result : DT_f64;
}

/*
 * Integers wrap, so a total is right if it fits, whatever happened on the way. One that does not is
 * out by a multiple of 2^64, which the same fold in float64 is close enough to show.
 */
static __attribute__((noinline)) bool
batch_exact(Folder *folder, Fold fold, Element *totals)
{
	DType dtype = folder->stream->tensor.dtype;
	DType summed = dtype_summed(dtype);
	f64 estimates[FOLD_BATCH];

	TRY(fold_batch(folder, &(FoldPass){.fold = fold, .exact = true}, totals));
	if (fold == FOLD_SUM && !is_wider_than_f64(dtype))
		return true;
	TRY(fold_batch(folder, &(FoldPass){.fold = fold}, estimates));
	for (size_t i = 0; i < folder->count; i++)
	{
		f64 total = summed == DT_i64 ? (f64) totals[i].as_i64 : (f64) totals[i].as_u64;

		if (fabs(estimates[i] - total) > 0x1p63)
			return fail_overflow(folder->cx, fold == FOLD_SUM ? "sum" : "product", summed);
	}
	return true;
}

static __attribute__((noinline)) bool
batch_positions(Folder *folder, Fold fold, f64 *positions)
{
	bool exact = is_wider_than_f64(folder->stream->tensor.dtype);
	Element extremes[FOLD_BATCH];

	return batch_extremes(folder, &(FoldPass){.fold = fold, .exact = exact}, extremes) &&
		   fold_batch(folder, &(FoldPass){.fold = FOLD_FIND, .exact = exact, .given = extremes},
					  positions);
}

static __attribute__((noinline)) bool
batch_spreads(Folder *folder, const Reduction *reduction, bool skip_nan, f64 *spreads)
{
	f64 means[FOLD_BATCH];

	TRY(batch_moments(folder, skip_nan, reduction->ddof, means, spreads));
	for (size_t i = 0; reduction->reducer == REDUCE_STD && i < folder->count; i++)
		spreads[i] = sqrt(spreads[i]);
	return true;
}

static bool
batch_truths(Folder *folder, Reducer reducer, f64 *counts)
{
	f64 needed = reducer == REDUCE_ANY ? 1 : (f64) folder->length;

	TRY(fold_batch(folder, &(FoldPass){.fold = FOLD_NONZERO}, counts));
	for (size_t i = 0; reducer != REDUCE_NONZERO && i < folder->count; i++)
		counts[i] = counts[i] >= needed;
	return true;
}

/* Fills `totals` with values of total_dtype(). */
static bool
reduce_batch(Folder *folder, const Reduction *reduction, void *totals)
{
	DType dtype = folder->stream->tensor.dtype;
	Reducer reducer = reduction->reducer;
	bool skip_nan = reduction->skip_nan && dtype_is_float(dtype);
	FoldPass pass = {.skip_nan = skip_nan, .exact = is_wider_than_f64(dtype)};

	switch (reducer)
	{
		case REDUCE_SUM:
		case REDUCE_PROD:
			pass.fold = reducer == REDUCE_SUM ? FOLD_SUM : FOLD_PRODUCT;
			return dtype_is_float(dtype) ? fold_batch(folder, &pass, totals)
										 : batch_exact(folder, pass.fold, totals);
		case REDUCE_MIN:
		case REDUCE_MAX:
			pass.fold = reducer == REDUCE_MIN ? FOLD_MIN : FOLD_MAX;
			return batch_extremes(folder, &pass, totals);
		case REDUCE_ARGMIN:
		case REDUCE_ARGMAX:
			return batch_positions(folder, reducer == REDUCE_ARGMIN ? FOLD_MIN : FOLD_MAX, totals);
		case REDUCE_MEAN:
			return batch_means(folder, skip_nan, totals);
		case REDUCE_VAR:
		case REDUCE_STD:
			return batch_spreads(folder, reduction, skip_nan, totals);
		case REDUCE_NORM:
			return batch_norms(folder, skip_nan, reduction->parameter, totals);
		case REDUCE_LOGSUMEXP:
			return batch_logsumexp(folder, totals);
		case REDUCE_QUANTILE:
			return batch_quantiles(folder, skip_nan, reduction->parameter, totals);
		default:
			return batch_truths(folder, reducer, totals);
	}
}

static inline bool
check_parameter(Context *cx, const Reduction *reduction)
{
	f64 parameter = reduction->parameter;

	if (reduction->reducer == REDUCE_QUANTILE && !(parameter >= 0 && parameter <= 1))
		return FAIL(cx, STATUS_PARAMETER, "quantile %s is not between 0 and 1",
					element_text(cx->host, DT_f64, &parameter).text);
	return !isnan(parameter) || FAIL(cx, STATUS_PARAMETER, "the p of a norm cannot be NaN");
}

/* A quantile needs each output's elements in memory, side by side. */
static bool
line_up(Context *cx, const Stream *stream, AxisSet *axes, Stream *lined_up)
{
	Tensor built;

	TRY(stream_build(cx, stream, &built));
	lined_up->runner = NULL;
	return tensor_axes_to_end(cx, &built, axes, &lined_up->tensor);
}

/*
 * On an embedding, setting up a Folder takes as long as the kernel. So the commonest reductions of
 * one block of float32 call the same kernels directly. False if this is not one of them.
 */
static inline bool
reduce_embedding(const Kernels *kernels, const Tensor *tensor, const Reduction *reduction,
				 f64 *result)
{
	const FoldKernel(*across)[DTYPE_COUNT] = kernels->folds->across;
	Reducer reducer = reduction->reducer;
	f64 extreme = reducer == REDUCE_ARGMIN ? INFINITY : -INFINITY;
	FoldBlock block = {tensor->data, 1, tensor->count, tensor->count, &extreme, 0};

	if (tensor->dtype != DT_f32 || tensor->count - 1 >= STREAM_BLOCK || reduction->skip_nan)
		return false;
	*result = 0;
	if (reducer == REDUCE_SUM)
		across[FOLD_SUM][DT_f32](result, &block);
	else if (reducer == REDUCE_NORM && reduction->parameter == 2)
	{
		across[FOLD_SQUARES][DT_f32](result, &block);
		*result = sqrt(*result);
	}
	else if (reducer == REDUCE_ARGMIN || reducer == REDUCE_ARGMAX)
	{
		across[reducer == REDUCE_ARGMIN ? FOLD_MIN : FOLD_MAX][DT_f32](&extreme, &block);
		*result = INFINITY;
		across[FOLD_FIND][DT_f32](result, &block);
	}
	else
		return false;
	return true;
}

static __attribute__((noinline)) bool
reduce_by_folder(Context *cx, const Stream *stream, const Reduction *reduction, f64 *result)
{
	DType dtype = total_dtype(reduction->reducer, stream->tensor.dtype);
	AxisSet axes = EVERY_AXIS;
	Stream lined_up;
	Folder folder;
	Element total;

	TRY(check_parameter(cx, reduction));
	if (reduction->reducer == REDUCE_QUANTILE)
	{
		TRY(line_up(cx, stream, &axes, &lined_up));
		stream = &lined_up;
	}
	folder_start(&folder, cx, stream, axes);
	folder_next(&folder);
	if (dtype == DT_f64)
		return reduce_batch(&folder, reduction, result);
	return reduce_batch(&folder, reduction, &total) &&
		   element_to_f64(cx, dtype, &total,
						  "Give an axis or a list of axes, and the result is an exact tensor.",
						  result);
}

bool
reduce_whole(Context *cx, const Stream *stream, const Reduction *reduction, f64 *result)
{
	return (stream->runner == NULL &&
			reduce_embedding(cx->host->kernels, &stream->tensor, reduction, result)) ||
		   reduce_by_folder(cx, stream, reduction, result);
}

static Shape
reduced_shape(const Shape *shape, AxisSet axes, bool keepdims)
{
	Shape reduced = {0};

	for (int axis = 0; axis < shape->rank; axis++)
		if ((axes >> axis & 1) == 0)
			reduced.lengths[reduced.rank++] = shape->lengths[axis];
		else if (keepdims)
			reduced.lengths[reduced.rank++] = 1;
	return reduced;
}

static void
store_batch(const Folder *folder, const void *totals, DType dtype, const Tensor *result)
{
	kernels_cast(folder->cx->host->kernels, tensor_at(result, folder->first), result->dtype, totals,
				 dtype, folder->count);
}

bool
reduce_along(Context *cx, const Stream *stream, const Reduction *reduction, const Shape *axes,
			 bool keepdims, Tensor *result)
{
	DType dtype = stream->tensor.dtype;
	AxisSet set = 0;
	Stream lined_up;
	Folder folder;
	Element totals[FOLD_BATCH];

	TRY(check_parameter(cx, reduction) && axis_set_of(cx, stream->tensor.shape.rank, axes, &set));

	Shape shape = reduced_shape(&stream->tensor.shape, set, keepdims);

	TRY(tensor_new(cx, result_dtype(reduction->reducer, dtype), &shape, result));
	if (reduction->reducer == REDUCE_QUANTILE)
	{
		TRY(line_up(cx, stream, &set, &lined_up));
		stream = &lined_up;
	}
	folder_start(&folder, cx, stream, set);
	/* A batch of no outputs still refuses the minimum of nothing, as NumPy does. */
	if (folder.outputs == 0 && folder.length == 0)
		return reduce_batch(&folder, reduction, totals);
	while (folder_next(&folder))
	{
		TRY(reduce_batch(&folder, reduction, totals));
		store_batch(&folder, totals, total_dtype(reduction->reducer, dtype), result);
	}
	return true;
}

bool
reduce_to_1d(Context *cx, const Stream *stream, i32 axis, const Number *scale, Tensor *result)
{
	const Kernels *kernels = cx->host->kernels;
	const Shape *shape = &stream->tensor.shape;
	DType summed = dtype_summed(stream->tensor.dtype);
	DType dtype = scale->integer ? summed : dtype_real(summed);
	DType total = dtype_is_float(dtype) ? DT_f64 : dtype;
	Element factor;
	Element factors[FOLD_BATCH];
	Element totals[FOLD_BATCH];
	Folder folder;
	int kept = 0;

	TRY(shape_axis(cx, shape->rank, axis, &kept));
	TRY(number_convert(cx, scale, dtype, CAST_EXPLICIT, &factor));
	TRY(tensor_new(cx, dtype, &(Shape){1, {shape->lengths[kept]}}, result));
	if (dtype == DT_f32)
		factor.as_f64 = factor.as_f32;
	kernels->layout->splat[sizeof(Element)](factors, &factor, LESSER(result->count, FOLD_BATCH));
	for (folder_start(&folder, cx, stream, ~((AxisSet) 1 << kept)); folder_next(&folder);)
	{
		const void *in[MAX_ARITY] = {totals, factors, totals, totals};

		TRY(total == DT_f64 ? fold_batch(&folder, &(FoldPass){.fold = FOLD_SUM}, totals)
							: batch_exact(&folder, FOLD_SUM, totals));
		if (kernel_for_operation(kernels, OP_multiply, total)(totals, in, folder.count) != 0)
			return fail_overflow(cx, "scaled sum", dtype);
		store_batch(&folder, totals, total, result);
	}
	return true;
}
