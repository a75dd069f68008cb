/* interp: linear interpolation in a table of points. */
#include "core/base/convert.h"
#include "core/graph/operator.h"
#include "core/ops/promotion.h"

#define BLOCK ((size_t) 512)

typedef struct Points
{
	const f64 *x;
	const f64 *y;
	size_t count;
} Points;

static bool
infer_interp(Context *cx, const Call *call, Operand *result)
{
	const Tensor *xp = &call->args[1]->tensor;
	const Tensor *fp = &call->args[2]->tensor;

	if (xp->shape.rank != 1 || xp->count == 0 || !shape_equal(&xp->shape, &fp->shape))
	{
		error_set(cx, STATUS_DATA, "cannot interpolate between points of shapes %s and %s",
				  shape_text(&xp->shape).text, shape_text(&fp->shape).text);
		return FAIL_DETAIL(cx, "They must be vectors of one length, with at least one element.");
	}

	DType of_points = dtype_set_promote(dtype_set_of(xp->dtype) | dtype_set_of(fp->dtype));
	Operand points = {.kind = OPERAND_TENSOR, .tensor = {.dtype = of_points, .shape = xp->shape}};

	result->tensor.dtype = dtype_of_signal(promote_operands(call->args[0], &points));
	return true;
}

static bool
read_as_f64(Context *cx, const Operand *operand, const f64 **values)
{
	const Tensor *tensor = &operand->tensor;
	const void *cached = tensor->data;
	f64 *copy = NULL;

	TRY(tensor->dtype == DT_f64 || operand_converted(cx, operand, DT_f64, &cached));
	TRY(cached != NULL || (ALLOCATE(cx, copy, tensor->count) &&
						   convert_elements(cx, copy, DT_f64, tensor->data, tensor->dtype,
											tensor->count, CAST_ROUND)));
	*values = cached != NULL ? cached : copy;
	return true;
}

static bool
check_order(Context *cx, const Points *points)
{
	for (size_t i = 0; i < points->count; i++)
	{
		TRY(context_continue_at(cx, i));
		if (isnan(points->x[i]) || (i > 0 && points->x[i] < points->x[i - 1]))
		{
			error_set(cx, STATUS_PARAMETER, "xp of interp must not fall or hold NaN");
			return FAIL_DETAIL(cx, "It does at index %zu.", i);
		}
	}
	return true;
}

/* The last point that is not right of `x`, or else the first. Sorted values often keep `guess`. */
static size_t
find_point(const Points *points, f64 x, size_t guess)
{
	size_t low = 0;

	if (guess + 1 < points->count && points->x[guess] <= x && x < points->x[guess + 1])
		return guess;
	for (size_t left = points->count; left > 1; left -= left / 2)
		low += points->x[low + left / 2] <= x ? left / 2 : 0;
	return low;
}

/* The arithmetic is NumPy's, which tries from both ends before it lets an infinity give NaN. */
static f64
interpolate(const Points *points, size_t at, f64 x)
{
	const f64 *xs = points->x + at;
	const f64 *ys = points->y + at;

	if (isnan(x) && points->count > 1)
		return x;
	if (at + 1 == points->count || x <= xs[0])
		return ys[0];

	f64 slope = (ys[1] - ys[0]) / (xs[1] - xs[0]);
	f64 y = slope * (x - xs[0]) + ys[0];

	y = isnan(y) ? slope * (x - xs[1]) + ys[1] : y;
	return isnan(y) && ys[0] == ys[1] ? ys[0] : y;
}

static bool
run_interp(Context *cx, const Call *call, Tensor *result)
{
	const Kernels *kernels = cx->host->kernels;
	const Tensor *x = &call->args[0]->tensor;
	Points points = {.count = call->args[1]->tensor.count};
	f64 block[BLOCK];
	size_t at = 0;

	TRY(read_as_f64(cx, call->args[1], &points.x) && read_as_f64(cx, call->args[2], &points.y));
	TRY(check_order(cx, &points) && tensor_allocate(cx, result));
	for (size_t done = 0; done < result->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, result->count - done);

		TRY(context_continue(cx));
		kernels_cast(kernels, block, DT_f64, tensor_at(x, done), x->dtype, count);
		for (size_t i = 0; i < count; i++)
		{
			at = find_point(&points, block[i], at);
			block[i] = interpolate(&points, at, block[i]);
		}
		kernels_cast(kernels, tensor_at(result, done), result->dtype, block, DT_f64, count);
	}
	return true;
}

OPERATOR(interp) = {
	.name = "interp",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(x, TENSOR), PARAMETER(xp, TENSOR), PARAMETER(fp, TENSOR)),
	.cost = 20,
	.infer = infer_interp,
	.run = run_interp,
	.batch = run_interp,
};
