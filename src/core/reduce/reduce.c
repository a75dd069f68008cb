/* Reductions within one tensor: their dtypes, their shapes and their checks. */
#include "core/reduce/reduce.h"

#include "core/base/element_text.h"
#include "core/reduce/lines.h"
#include "core/reduce/moments.h"
#include "core/reduce/norms.h"
#include "core/reduce/quantile.h"
#include "core/reduce/totals.h"

static DType
result_dtype(ReductionKind kind, DType dtype)
{
	if (kind == REDUCE_SUM || kind == REDUCE_PROD)
		return dtype_summed(dtype);
	if (kind == REDUCE_MIN || kind == REDUCE_MAX)
		return dtype;
	if (kind == REDUCE_ANY || kind == REDUCE_ALL)
		return DT_b8;
	return kind >= REDUCE_NONZERO ? DT_i64 : dtype_real(dtype);
}

/* What a group's results are before they become the result's dtype. */
static DType
total_dtype(ReductionKind kind, DType dtype)
{
	if (kind > REDUCE_MAX)
		return DT_f64;

	DType result = result_dtype(kind, dtype);

	return dtype_exceeds_f64(result) ? result : DT_f64;
}

/*
 * Integers wrap, so a total is right if it fits, whatever happened on the way. One that does not is
 * out by a multiple of 2^64, which the same fold in float64 is close enough to show.
 */
static __attribute__((noinline)) bool
group_exact(Reducer *reducer, Fold fold, Element *totals)
{
	DType dtype = reducer->stream->tensor.dtype;
	DType summed = dtype_summed(dtype);
	f64 estimates[MAX_GROUP_OUTPUTS];

	TRY(fold_group(reducer, &(FoldPass){.fold = fold, .exact = true}, totals));
	if (fold == FOLD_SUM && !dtype_exceeds_f64(dtype))
		return true;
	TRY(fold_group(reducer, &(FoldPass){.fold = fold}, estimates));
	for (size_t i = 0; i < reducer->count; i++)
	{
		f64 total = summed == DT_i64 ? (f64) totals[i].as_i64 : (f64) totals[i].as_u64;

		if (fabs(estimates[i] - total) > 0x1p63)
			return fail_overflow(reducer->cx, fold == FOLD_SUM ? "sum" : "product", summed);
	}
	return true;
}

static __attribute__((noinline)) bool
group_positions(Reducer *reducer, Fold fold, f64 *positions)
{
	bool exact = dtype_exceeds_f64(reducer->stream->tensor.dtype);
	Element extremes[MAX_GROUP_OUTPUTS];

	return group_extremes(reducer, &(FoldPass){.fold = fold, .exact = exact}, extremes) &&
		   fold_group(reducer, &(FoldPass){.fold = FOLD_FIND, .exact = exact, .given = extremes},
					  positions);
}

static bool
group_truths(Reducer *reducer, ReductionKind kind, f64 *counts)
{
	f64 needed = kind == REDUCE_ANY ? 1 : (f64) reducer->length;

	TRY(fold_group(reducer, &(FoldPass){.fold = FOLD_NONZERO}, counts));
	for (size_t i = 0; kind != REDUCE_NONZERO && i < reducer->count; i++)
		counts[i] = counts[i] >= needed;
	return true;
}

/* Fills `totals` with values of total_dtype(). */
static bool
reduce_group(Reducer *reducer, const Reduction *reduction, void *totals)
{
	DType dtype = reducer->stream->tensor.dtype;
	ReductionKind kind = reduction->kind;
	bool skip_nan = reduction->skip_nan && dtype_is_float(dtype);
	FoldPass pass = {.skip_nan = skip_nan, .exact = dtype_exceeds_f64(dtype)};

	switch (kind)
	{
		case REDUCE_SUM:
			return dtype_is_float(dtype) ? group_float_sums(reducer, skip_nan, totals)
										 : group_exact(reducer, FOLD_SUM, totals);
		case REDUCE_PROD:
			return dtype_is_float(dtype) ? group_float_products(reducer, skip_nan, totals)
										 : group_exact(reducer, FOLD_PRODUCT, totals);
		case REDUCE_MIN:
		case REDUCE_MAX:
			pass.fold = kind == REDUCE_MIN ? FOLD_MIN : FOLD_MAX;
			return group_extremes(reducer, &pass, totals);
		case REDUCE_ARGMIN:
		case REDUCE_ARGMAX:
			return group_positions(reducer, kind == REDUCE_ARGMIN ? FOLD_MIN : FOLD_MAX, totals);
		case REDUCE_MEAN:
			return group_means(reducer, skip_nan, totals);
		case REDUCE_VAR:
		case REDUCE_STD:
			return group_variances(reducer, skip_nan, reduction->ddof, kind == REDUCE_STD, totals);
		case REDUCE_NORM:
			return group_norms(reducer, skip_nan, reduction->parameter, totals);
		case REDUCE_LOGSUMEXP:
			return group_logsumexp(reducer, totals);
		case REDUCE_QUANTILE:
			return group_quantiles(reducer, skip_nan, reduction->parameter, totals);
		default:
			return group_truths(reducer, kind, totals);
	}
}

static inline bool
check_parameter(Context *cx, const Reduction *reduction)
{
	f64 parameter = reduction->parameter;

	if (reduction->kind == REDUCE_QUANTILE && !(parameter >= 0 && parameter <= 1))
		return FAIL(cx, STATUS_PARAMETER, "quantile %s is not between 0 and 1",
					element_text(cx->host, DT_f64, &parameter).text);
	return !isnan(parameter) || FAIL(cx, STATUS_PARAMETER, "the p of a norm cannot be NaN");
}

/* A quantile needs each output's elements in memory, side by side. */
static bool
make_contiguous(Context *cx, const Stream *stream, AxisSet *axes, Stream *contiguous)
{
	Tensor built;

	TRY(stream_build(cx, stream, &built));
	contiguous->runner = NULL;
	return tensor_axes_to_end(cx, &built, axes, &contiguous->tensor);
}

/*
 * On an embedding, setting up a Reducer takes as long as the kernel. So the commonest reductions of
 * one block of float32 call the same kernels directly. False if this is not one of them.
 */
static inline bool
reduce_embedding(const Kernels *kernels, const Tensor *tensor, const Reduction *reduction,
				 f64 *result)
{
	const FoldKernel(*across)[DTYPE_COUNT] = kernels->folds->across;
	ReductionKind kind = reduction->kind;
	f64 extreme = kind == REDUCE_ARGMIN ? INFINITY : -INFINITY;
	FoldBlock block = {tensor->data, 1, tensor->count, tensor->count, &extreme, 0};

	if (tensor->dtype != DT_f32 || tensor->count - 1 >= STREAM_BLOCK || reduction->skip_nan)
		return false;
	*result = 0;
	if (kind == REDUCE_SUM)
		across[FOLD_SUM][DT_f32](result, &block);
	else if (kind == REDUCE_NORM && reduction->parameter == 2)
	{
		across[FOLD_SQUARES][DT_f32](result, &block);
		*result = sqrt(*result);
	}
	else if (kind == REDUCE_ARGMIN || kind == REDUCE_ARGMAX)
	{
		across[kind == REDUCE_ARGMIN ? FOLD_MIN : FOLD_MAX][DT_f32](&extreme, &block);
		*result = INFINITY;
		across[FOLD_FIND][DT_f32](result, &block);
	}
	else
		return false;
	return true;
}

static __attribute__((noinline)) bool
reduce_by_reducer(Context *cx, const Stream *stream, const Reduction *reduction, f64 *result)
{
	DType dtype = total_dtype(reduction->kind, stream->tensor.dtype);
	AxisSet axes = EVERY_AXIS;
	Stream contiguous;
	Reducer reducer;
	Element total;

	TRY(check_parameter(cx, reduction));
	if (reduction->kind == REDUCE_QUANTILE)
	{
		TRY(make_contiguous(cx, stream, &axes, &contiguous));
		stream = &contiguous;
	}
	reducer_start(&reducer, cx, stream, axes);
	reducer_next_group(&reducer);
	if (dtype == DT_f64)
		return reduce_group(&reducer, reduction, result);
	return reduce_group(&reducer, reduction, &total) &&
		   element_to_f64(cx, dtype, &total,
						  "Give an axis or a list of axes, and the result is an exact tensor.",
						  result);
}

bool
reduce_whole(Context *cx, const Stream *stream, const Reduction *reduction, f64 *result)
{
	return (stream->runner == NULL &&
			reduce_embedding(cx->host->kernels, &stream->tensor, reduction, result)) ||
		   reduce_by_reducer(cx, stream, reduction, result);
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
store_group(const Reducer *reducer, const void *totals, DType dtype, const Tensor *result)
{
	kernels_cast(reducer->cx->host->kernels, tensor_at(result, reducer->first), result->dtype,
				 totals, dtype, reducer->count);
}

bool
reduce_along(Context *cx, const Stream *stream, const Reduction *reduction, const Shape *axes,
			 bool keepdims, Tensor *result)
{
	DType dtype = stream->tensor.dtype;
	AxisSet set = 0;
	Stream contiguous;
	Reducer reducer;
	Element totals[MAX_GROUP_OUTPUTS];

	TRY(check_parameter(cx, reduction) && axis_set_of(cx, stream->tensor.shape.rank, axes, &set));

	Shape shape = reduced_shape(&stream->tensor.shape, set, keepdims);

	TRY(tensor_new(cx, result_dtype(reduction->kind, dtype), &shape, result));
	if (reduction->kind == REDUCE_QUANTILE)
	{
		TRY(make_contiguous(cx, stream, &set, &contiguous));
		stream = &contiguous;
	}
	reducer_start(&reducer, cx, stream, set);
	/* A group of no outputs still refuses the minimum of nothing, as NumPy does. */
	if (reducer.outputs == 0 && reducer.length == 0)
		return reduce_group(&reducer, reduction, totals);
	while (reducer_next_group(&reducer))
	{
		TRY(reduce_group(&reducer, reduction, totals));
		store_group(&reducer, totals, total_dtype(reduction->kind, dtype), result);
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
	Element factors[MAX_GROUP_OUTPUTS];
	Element totals[MAX_GROUP_OUTPUTS];
	Reducer reducer;
	int kept = 0;

	TRY(shape_axis(cx, shape->rank, axis, &kept));
	TRY(number_convert(cx, scale, dtype, CAST_EXPLICIT, &factor));
	TRY(tensor_new(cx, dtype, &(Shape){1, {shape->lengths[kept]}}, result));
	if (dtype == DT_f32)
		factor.as_f64 = factor.as_f32;
	kernels->layout->splat[sizeof(Element)](factors, &factor,
											LESSER(result->count, MAX_GROUP_OUTPUTS));
	for (reducer_start(&reducer, cx, stream, ~((AxisSet) 1 << kept)); reducer_next_group(&reducer);)
	{
		const void *in[MAX_ARITY] = {totals, factors, totals, totals};

		TRY(total == DT_f64 ? group_float_sums(&reducer, false, (f64 *) totals)
							: group_exact(&reducer, FOLD_SUM, totals));
		if (kernel_for_operation(kernels, OP_multiply, total)(totals, in, reducer.count) != 0)
			return fail_overflow(cx, "scaled sum", dtype);
		store_group(&reducer, totals, total, result);
	}
	return true;
}
