/* interp: linear interpolation in a table of points. */
#include "core/base/convert.h"
#include "core/base/integers.h"
#include "core/graph/operator.h"
#include "core/ops/promotion.h"
#include "scalar/split_integer.h"

#define BLOCK ((size_t) 512)

/* A position on the x axis is high + low. Only an integer past 2^53 has a low part. */
typedef SplitInteger Position;

typedef struct Points
{
	/* The nearest float64 to each of xp. */
	const f64 *x;
	const Tensor *exact_x;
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

static inline Position
position_of(const Tensor *tensor, size_t index, f64 nearest)
{
	if (fabs(nearest) < MAX_EXACT_INTEGER || !dtype_exceeds_f64(tensor->dtype))
		return (Position){nearest, 0};
	return split_integer(((const u64 *) tensor->data)[index], tensor->dtype == DT_i64);
}

static inline Position
point_at(const Points *points, size_t index)
{
	return position_of(points->exact_x, index, points->x[index]);
}

/* a - b, rounded once or twice however close they are. */
static inline f64
gap(Position a, Position b)
{
	return (a.high - b.high) + (a.low - b.low);
}

/* Whether the point is not right of `x`. False for NaN. */
static inline bool
is_reached(const Points *points, size_t index, Position x)
{
	if (__builtin_expect(points->x[index] == x.high, 0))
		return point_at(points, index).low <= x.low;
	return points->x[index] < x.high;
}

static bool
check_order(Context *cx, const Points *points)
{
	for (size_t i = 0; i < points->count; i++)
	{
		TRY(context_continue_at(cx, i));
		if (isnan(points->x[i]) || (i > 0 && !is_reached(points, i - 1, point_at(points, i))))
		{
			error_set(cx, STATUS_PARAMETER, "xp of interp must not fall or hold NaN");
			return FAIL_DETAIL(cx, "It does at index %zu.", i);
		}
	}
	return true;
}

/* The last point that is not right of `x`, or else the first. Sorted values often keep `guess`. */
static size_t
find_point(const Points *points, Position x, size_t guess)
{
	size_t low = 0;

	if (guess + 1 < points->count && is_reached(points, guess, x) &&
		!is_reached(points, guess + 1, x))
		return guess;
	for (size_t left = points->count; left > 1; left -= left / 2)
		low += is_reached(points, low + left / 2, x) * (left / 2);
	return low;
}

/* For finite points whose distance or slope float64 cannot hold. */
static f64
interpolate_by_share(Position x, Position left, Position right, const f64 *ys)
{
	f64 span = gap(right, left);
	f64 share = isfinite(span) ? gap(x, left) / span
							   : (x.high / 2 - left.high / 2) / (right.high / 2 - left.high / 2);
	f64 y = ys[0] + share * (ys[1] - ys[0]);

	return isfinite(y) ? y : ys[0] * (1 - share) + ys[1] * share;
}

/* The arithmetic is NumPy's, which tries from both ends before it lets an infinity give NaN. */
static f64
interpolate(const Points *points, size_t at, Position x)
{
	const f64 *ys = points->y + at;
	Position left = point_at(points, at);

	ASSERT(at < points->count);
	if (isnan(x.high) && points->count > 1)
		return x.high;
	if (at + 1 == points->count || x.high < left.high || (x.high == left.high && x.low <= left.low))
		return ys[0];

	Position right = point_at(points, at + 1);
	f64 slope = (ys[1] - ys[0]) / gap(right, left);
	f64 y = slope * gap(x, left) + ys[0];

	if (isnormal(slope) && isfinite(y))
		return y;
	if (isfinite(left.high) && isfinite(right.high) && isfinite(ys[0]) && isfinite(ys[1]))
		return interpolate_by_share(x, left, right, ys);
	y = isnan(y) ? slope * gap(x, right) + ys[1] : y;
	return isnan(y) && ys[0] == ys[1] ? ys[0] : y;
}

static bool
run_interp(Context *cx, const Call *call, Tensor *result)
{
	const Kernels *kernels = cx->host->kernels;
	const Tensor *x = &call->args[0]->tensor;
	Points points = {.exact_x = &call->args[1]->tensor, .count = call->args[1]->tensor.count};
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
			Position position = position_of(x, done + i, block[i]);

			at = find_point(&points, position, at);
			block[i] = interpolate(&points, at, position);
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
