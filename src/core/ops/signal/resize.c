/* resize: resampling the last axes to other lengths, one axis after another. */
#include "core/base/convert.h"
#include "core/ops/choice.h"
#include "core/ops/promotion.h"
#include "core/ops/signal/antialias.h"

#define BLOCK ((size_t) 512)

enum
{
	METHOD_LINEAR,
	METHOD_NEAREST,
	METHOD_BILINEAR,
	METHOD_BICUBIC
};
static const char *const methods[] = {"linear", "nearest", "bilinear", "bicubic", NULL};

static bool
infer_resize(Context *cx, const Call *call, Operand *result)
{
	const Shape *source = &call->args[0]->tensor.shape;
	const Shape *wanted = &call->args[1]->tensor.shape;
	int *method = call->state;
	int kept = source->rank - wanted->rank;

	TRY(call_choice(cx, call, 2, methods, method));
	if (kept < 0)
		return FAIL(cx, STATUS_PARAMETER, "cannot resize shape %s to %s, which has more axes",
					shape_text(source).text, shape_text(wanted).text);
	for (int i = 0; i < wanted->rank; i++)
	{
		if (source->lengths[kept + i] == 0 && wanted->lengths[i] > 0)
			return FAIL(cx, STATUS_DATA, "cannot resize an empty axis of shape %s to length %d",
						shape_text(source).text, wanted->lengths[i]);
		result->tensor.shape.lengths[kept + i] = wanted->lengths[i];
	}
	if (*method == METHOD_LINEAR || (*method != METHOD_NEAREST && result->tensor.dtype != DT_u8))
		result->tensor.dtype = dtype_of_signal(result->tensor.dtype);
	return true;
}

/* A position on the source's axis: whole + part / denominator. Integers keep it exact. */
typedef struct Position
{
	i64 whole;
	i64 part;
} Position;

/* Visits the result's elements in order, and says where each lies in the source. */
typedef struct Sampler
{
	i64 from;
	i64 to;
	/* The elements of the later axes. */
	i64 inner;
	/* Twice `to`, since the centre of a cell lies half way along it. */
	i64 denominator;
	Position start;
	Position step;

	/* Where it has got to. `base` is the source's index for the present earlier axes. */
	i64 base;
	i64 cell;
	i64 within;
	Position at;
} Sampler;

/* Interpolation measures from the centre of the first cell, and 'nearest' from its edge. */
static Sampler
sampler_start(i64 from, i64 to, i64 inner, bool is_linear)
{
	Sampler sampler = {.from = from, .to = to, .inner = inner, .denominator = 2 * to};
	/* One whole cell is added here and taken off again, so that the division rounds down. */
	i64 first = from - (is_linear ? to : 0) + sampler.denominator;

	sampler.start = (Position){first / sampler.denominator - 1, first % sampler.denominator};
	sampler.step = (Position){from / to, 2 * (from % to)};
	sampler.at = sampler.start;
	return sampler;
}

static inline void
sampler_advance(Sampler *sampler)
{
	if (++sampler->within < sampler->inner)
		return;
	sampler->within = 0;
	sampler->at.part += sampler->step.part;

	bool carries = sampler->at.part >= sampler->denominator;

	sampler->at.whole += sampler->step.whole + carries;
	sampler->at.part -= carries ? sampler->denominator : 0;
	if (++sampler->cell < sampler->to)
		return;
	sampler->cell = 0;
	sampler->at = sampler->start;
	sampler->base += sampler->from * sampler->inner;
}

/* For each of a block of the result's elements: the two around it, and the weight of the second. */
typedef struct Neighbors
{
	u32 lower[BLOCK];
	u32 upper[BLOCK];
	f64 weights[BLOCK];
} Neighbors;

static void
find_neighbors(Sampler *shared, size_t count, Neighbors *neighbors)
{
	Sampler sampler = *shared;

	for (size_t i = 0; i < count; i++, sampler_advance(&sampler))
	{
		Position at = sampler.at;
		bool is_between = at.whole >= 0 && at.whole + 1 < sampler.from && at.part > 0;
		i64 lower = sampler.base + GREATER(at.whole, 0) * sampler.inner + sampler.within;

		neighbors->lower[i] = (u32) lower;
		neighbors->upper[i] = (u32) (lower + (is_between ? sampler.inner : 0));
		neighbors->weights[i] = is_between ? (f64) at.part / (f64) sampler.denominator : 0;
	}
	*shared = sampler;
}

static void
pick(const Tensor *source, const u32 *indexes, size_t count, void *out)
{
#define PICK(T)                                             \
	for (size_t i = 0; size == sizeof(T) && i < count; i++) \
	((T *) out)[i] = ((const T *) data)[indexes[i]]

	size_t size = dtype_size(source->dtype);
	const void *data = source->data;

	PICK(u8);
	PICK(u16);
	PICK(u32);
	PICK(u64);
}

static void
blend(const Kernels *kernels, const Tensor *source, const Neighbors *neighbors, size_t count,
	  DType dtype, void *out)
{
	Element picked[BLOCK];
	f64 lower[BLOCK];
	f64 upper[BLOCK];

	pick(source, neighbors->lower, count, picked);
	kernels_cast(kernels, lower, DT_f64, picked, source->dtype, count);
	pick(source, neighbors->upper, count, picked);
	kernels_cast(kernels, upper, DT_f64, picked, source->dtype, count);
	/* Equal neighbours give their value exactly, even if it is infinite. */
	for (size_t i = 0; i < count; i++)
		if (lower[i] != upper[i])
			lower[i] = (1 - neighbors->weights[i]) * lower[i] + neighbors->weights[i] * upper[i];
	kernels_cast(kernels, out, dtype, lower, DT_f64, count);
}

/* Replaces `tensor` by a new one of `dtype`, in which the axis has this length. */
static bool
resize_axis(Context *cx, Tensor *tensor, int axis, i32 length, bool is_linear, DType dtype)
{
	Tensor source = *tensor;
	Shape shape = source.shape;
	Sampler sampler = sampler_start(shape.lengths[axis], length,
									(i64) shape_span(&shape, axis + 1, shape.rank), is_linear);
	Neighbors neighbors;

	shape.lengths[axis] = length;
	TRY(tensor_new(cx, dtype, &shape, tensor));
	for (size_t done = 0; done < tensor->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, tensor->count - done);

		TRY(context_continue(cx));
		find_neighbors(&sampler, count, &neighbors);
		if (is_linear)
			blend(cx->host->kernels, &source, &neighbors, count, dtype, tensor_at(tensor, done));
		else
			pick(&source, neighbors.lower, count, tensor_at(tensor, done));
	}
	return true;
}

/* The axis that shrinks most goes first, which keeps the steps small. -1 if all are done. */
static int
next_axis(const Shape *have, const Shape *wanted)
{
	int best = -1;

	for (int axis = 0; axis < have->rank; axis++)
		if (have->lengths[axis] != wanted->lengths[axis] &&
			(best < 0 || (i64) wanted->lengths[axis] * have->lengths[best] <
							 (i64) wanted->lengths[best] * have->lengths[axis]))
			best = axis;
	return best;
}

/*
 * An image is rounded after each axis, so the order is Pillow's: the later axis goes first, unless
 * the earlier one shrinks and is over a hundred times as long. -1 if all are done.
 */
static int
next_image_axis(const Shape *have, const Shape *wanted)
{
	int best = -1;

	for (int axis = have->rank - 1; axis >= 0; axis--)
		if (have->lengths[axis] != wanted->lengths[axis] &&
			(best < 0 || (wanted->lengths[axis] < have->lengths[axis] &&
						  have->lengths[axis] > (i64) 100 * have->lengths[best])))
			best = axis;
	return best;
}

static bool
run_resize(Context *cx, const Call *call, Tensor *result)
{
	int method = *(const int *) call->state;
	bool is_filtered = method == METHOD_BILINEAR || method == METHOD_BICUBIC;
	Tensor current = call_tensor(call, 0);
	const void *intermediate = NULL;

	if (result->count == 0 || shape_equal(&current.shape, &result->shape))
		return tensor_allocate(cx, result) &&
			   convert_elements(cx, result->data, result->dtype, current.data, current.dtype,
								result->count, CAST_ROUND);
	if (is_filtered && current.dtype != result->dtype)
	{
		TRY(tensor_convert(cx, &current, result->dtype, CAST_ROUND, &current));
		intermediate = current.stored;
	}
	for (int axis;
		 (axis = (is_filtered ? next_image_axis : next_axis)(&current.shape, &result->shape)) >= 0;)
	{
		i32 length = result->shape.lengths[axis];

		if (is_filtered)
			TRY(antialias_axis(cx, &current, axis, length,
							   method == METHOD_BILINEAR ? FILTER_TRIANGLE : FILTER_CUBIC));
		else
			TRY(resize_axis(cx, &current, axis, length, method == METHOD_LINEAR, result->dtype));
		if (intermediate != NULL)
			context_drop(cx, intermediate);
		intermediate = current.stored;
	}
	*result = current;
	return true;
}

OPERATOR(resize) = {
	.name = "resize",
	.kind = OPERATOR_OTHER,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(shape, LIST), OPTIONAL(method, TEXT)),
	.cost = 20,
	.state_size = sizeof(int),
	.infer = infer_resize,
	.run = run_resize,
	.batch = run_resize,
};
