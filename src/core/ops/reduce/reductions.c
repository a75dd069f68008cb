/* Sums, products, extremes, counts, moments and norms within one tensor. */
#include "core/base/integers.h"
#include "core/ops/reduce/moments.h"
#include "core/ops/reduce/norms.h"
#include "core/ops/reduce/reduction.h"
#include "core/ops/reduce/totals.h"

static DType
same_dtype(DType dtype)
{
	return dtype;
}

static DType
always_int64(DType dtype)
{
	return DT_i64;
}

static DType
always_bool(DType dtype)
{
	return DT_b8;
}

static DType
source_dtype(const Reducer *reducer)
{
	return reducer->stream->tensor->dtype;
}

/*
 * Integers wrap, so a total is right if it fits, whatever happened on the way. One that does not is
 * out by a multiple of 2^64, which the same fold in float64 is close enough to show.
 */
static __attribute__((noinline)) bool
group_exact(Reducer *reducer, Fold fold, Element *totals)
{
	DType dtype = reducer->stream->tensor->dtype;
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

static bool
reduce_sum(Reducer *reducer, const Operand *const *options, void *totals)
{
	return dtype_is_float(source_dtype(reducer))
			   ? group_float_sums(reducer, skips_nan(reducer, options), totals)
			   : group_exact(reducer, FOLD_SUM, totals);
}

static const Reduction sum = {dtype_summed, DT_f64, reduce_sum, .has_exact_totals = true};
REDUCTION(reduce_sum, sum, 1, SKIP_NAN);

static bool
reduce_product(Reducer *reducer, const Operand *const *options, void *totals)
{
	return dtype_is_float(source_dtype(reducer))
			   ? group_float_products(reducer, skips_nan(reducer, options), totals)
			   : group_exact(reducer, FOLD_PRODUCT, totals);
}

static const Reduction product = {dtype_summed, DT_f64, reduce_product, .has_exact_totals = true};
REDUCTION(reduce_prod, product, 20, SKIP_NAN);

static bool
reduce_mean(Reducer *reducer, const Operand *const *options, void *totals)
{
	return group_means(reducer, skips_nan(reducer, options), totals);
}

static const Reduction mean = {.result_dtype = dtype_real, DT_f64, reduce_mean};
REDUCTION(reduce_mean, mean, 1, SKIP_NAN);

static FoldPass
pass_for_extreme(const Reducer *reducer, Fold fold, bool skip_nan)
{
	return (FoldPass){
		.fold = fold, .skip_nan = skip_nan, .exact = dtype_exceeds_f64(source_dtype(reducer))};
}

static bool
reduce_min(Reducer *reducer, const Operand *const *options, void *totals)
{
	FoldPass pass = pass_for_extreme(reducer, FOLD_MIN, skips_nan(reducer, options));

	return group_extremes(reducer, &pass, totals);
}

static bool
reduce_max(Reducer *reducer, const Operand *const *options, void *totals)
{
	FoldPass pass = pass_for_extreme(reducer, FOLD_MAX, skips_nan(reducer, options));

	return group_extremes(reducer, &pass, totals);
}

static const Reduction minimum = {same_dtype, DT_f64, reduce_min, .has_exact_totals = true};
static const Reduction maximum = {same_dtype, DT_f64, reduce_max, .has_exact_totals = true};
REDUCTION(reduce_min, minimum, 1, SKIP_NAN);
REDUCTION(reduce_max, maximum, 1, SKIP_NAN);

static inline __attribute__((always_inline)) bool
find_extremes(Reducer *reducer, Fold fold, f64 *positions)
{
	FoldPass pass = pass_for_extreme(reducer, fold, false);
	Element extremes[MAX_GROUP_OUTPUTS];

	TRY(group_extremes(reducer, &pass, extremes));
	pass.fold = FOLD_FIND;
	pass.given = extremes;
	return fold_group(reducer, &pass, positions);
}

static bool
reduce_argmin(Reducer *reducer, const Operand *const *options, void *totals)
{
	return find_extremes(reducer, FOLD_MIN, totals);
}

static bool
reduce_argmax(Reducer *reducer, const Operand *const *options, void *totals)
{
	return find_extremes(reducer, FOLD_MAX, totals);
}

static const Reduction first_minimum = {.result_dtype = always_int64, DT_i64, reduce_argmin};
static const Reduction first_maximum = {.result_dtype = always_int64, DT_i64, reduce_argmax};
REDUCTION(argmin, first_minimum, 2, );
REDUCTION(argmax, first_maximum, 2, );

static bool
reduce_variance(Reducer *reducer, const Operand *const *options, void *totals)
{
	return group_variances(reducer, skips_nan(reducer, options), option_i32(options[1], 0), false,
						   totals);
}

static bool
reduce_deviation(Reducer *reducer, const Operand *const *options, void *totals)
{
	return group_variances(reducer, skips_nan(reducer, options), option_i32(options[1], 0), true,
						   totals);
}

static const Reduction variance = {.result_dtype = dtype_real, DT_f64, reduce_variance};
static const Reduction deviation = {.result_dtype = dtype_real, DT_f64, reduce_deviation};
REDUCTION(reduce_var, variance, 3, SKIP_NAN, OPTIONAL(ddof, INTEGER));
REDUCTION(reduce_std, deviation, 3, SKIP_NAN, OPTIONAL(ddof, INTEGER));

static bool
reduce_norm(Reducer *reducer, const Operand *const *options, void *totals)
{
	f64 p = number_or(options[1], 2);

	if (isnan(p))
		return FAIL(reducer->cx, STATUS_PARAMETER, "the p of a norm cannot be NaN");
	return group_norms(reducer, skips_nan(reducer, options), p, totals);
}

static const Reduction norm = {.result_dtype = dtype_real, DT_f64, reduce_norm};
REDUCTION(norm, norm, 2, SKIP_NAN, OPTIONAL(p, NUMBER));

static bool
reduce_logsumexp(Reducer *reducer, const Operand *const *options, void *totals)
{
	return group_logsumexp(reducer, totals);
}

static const Reduction logsumexp = {.result_dtype = dtype_real, DT_f64, reduce_logsumexp};
REDUCTION(reduce_logsumexp, logsumexp, 25, );

static bool
reduce_nonzero(Reducer *reducer, const Operand *const *options, void *totals)
{
	return fold_group(reducer, &(FoldPass){.fold = FOLD_NONZERO}, totals);
}

static bool
reduce_all(Reducer *reducer, const Operand *const *options, void *totals)
{
	f64 *counts = totals;

	TRY(reduce_nonzero(reducer, options, counts));
	for (size_t i = 0; i < reducer->count; i++)
		counts[i] = counts[i] == (f64) reducer->length;
	return true;
}

/* As a bool, any count but 0 is true. */
static const Reduction any = {.result_dtype = always_bool, DT_b8, reduce_nonzero};
static const Reduction all = {.result_dtype = always_bool, DT_b8, reduce_all};
static const Reduction nonzero = {.result_dtype = always_int64, DT_i64, reduce_nonzero};
REDUCTION(reduce_any, any, 1, );
REDUCTION(reduce_all, all, 1, );
REDUCTION(count_nonzero, nonzero, 1, );

static bool
infer_to_1d(Context *cx, const Call *call, Operand *result)
{
	const Operand *scale = call->args[2];
	Tensor *value = &result->tensor;
	int kept = 0;

	TRY(call_axis(cx, call, 1, 0, &kept));
	value->shape = (Shape){1, {value->shape.lengths[kept]}};
	value->dtype = dtype_summed(value->dtype);
	if (scale->kind != OPERAND_ABSENT && dtype_is_float(scale->tensor.dtype))
		value->dtype = dtype_real(value->dtype);
	return true;
}

static bool
run_to_1d(Context *cx, const Call *call, Tensor *result)
{
	const Kernels *kernels = cx->host->kernels;
	Tensor batch;
	Stream stream = call_stream(call, &batch);
	Number scale =
		call->args[2]->kind != OPERAND_ABSENT ? call->args[2]->number : number_from_i64(1);
	DType total = dtype_is_float(result->dtype) ? DT_f64 : result->dtype;
	Element factor;
	Element factors[MAX_GROUP_OUTPUTS];
	Element totals[MAX_GROUP_OUTPUTS];
	Reducer reducer;
	int kept = 0;

	TRY(call_axis(cx, call, 1, 0, &kept));
	TRY(number_convert(cx, &scale, result->dtype, CAST_EXPLICIT, &factor));
	TRY(tensor_allocate(cx, result));
	if (result->dtype == DT_f32)
		factor.as_f64 = factor.as_f32;
	kernels->layout->splat[sizeof(Element)](factors, &factor,
											LESSER(result->count, MAX_GROUP_OUTPUTS));
	for (reducer_start(&reducer, cx, &stream, ~((AxisSet) 1 << kept));
		 reducer_next_group(&reducer);)
	{
		const void *in[MAX_ARITY] = {totals, factors, totals, totals};

		TRY(total == DT_f64 ? group_float_sums(&reducer, false, (f64 *) totals)
							: group_exact(&reducer, FOLD_SUM, totals));
		if (kernel_for_operation(kernels, OP_multiply, total)(totals, in, reducer.count) != 0)
			return fail_overflow(cx, "scaled sum", result->dtype);
		kernels_cast(kernels, tensor_at(result, reducer.first), result->dtype, totals, total,
					 reducer.count);
	}
	return true;
}

/* Sums every axis but one, and multiplies by a number. */
OPERATOR(reduce_to_1d) = {
	.name = "reduce_to_1d",
	.kind = OPERATOR_REDUCTION,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(axis, INTEGER), OPTIONAL(scale, NUMBER)),
	.infer = infer_to_1d,
	.run = run_to_1d,
};
