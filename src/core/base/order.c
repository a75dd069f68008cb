/* Equality and order of whole tensors, and comparison of one-element tensors. */
#include "core/base/order.h"

#include "core/base/integers.h"

#define RUN 32

static int
value_order(long double a, long double b)
{
	if (isnan(a) || isnan(b))
		return (isnan(a) ? 1 : 0) - (isnan(b) ? 1 : 0);
	return (a > b) - (a < b);
}

static int
shape_order(const Shape *a, const Shape *b)
{
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	for (int axis = 0; axis < a->rank; axis++)
		if (a->lengths[axis] != b->lengths[axis])
			return a->lengths[axis] < b->lengths[axis] ? -1 : 1;
	return 0;
}

bool
tensor_order(Context *cx, const Tensor *a, const Tensor *b, int *order)
{
	*order = shape_order(&a->shape, &b->shape);
	for (size_t start = 0; *order == 0 && start < a->count; start += RUN)
	{
		size_t run = LESSER(RUN, a->count - start);

		TRY(context_continue_at(cx, start / RUN));
		if (a->dtype == b->dtype &&
			memcmp(tensor_at(a, start), tensor_at(b, start), run * dtype_size(a->dtype)) == 0)
			continue;
		for (size_t i = start; *order == 0 && i < start + run; i++)
			*order = value_order(element_value(a->dtype, a->data, i),
								 element_value(b->dtype, b->data, i));
	}
	return true;
}

void
tensor_canonical(const Kernels *kernels, const Tensor *tensor, size_t start, size_t count, f64 *out)
{
	ASSERT(start + count <= tensor->count);
	kernels_cast(kernels, out, DT_f64, tensor_at(tensor, start), tensor->dtype, count);
	for (size_t i = 0; i < count; i++)
		out[i] = isnan(out[i]) ? NAN : out[i] + 0.0;
}

static bool
check_single(Context *cx, const Tensor *tensor)
{
	if (tensor->count == 1)
		return true;
	error_set(cx, STATUS_DATA, "cannot compare a tensor of shape %s as one number",
			  shape_text(&tensor->shape).text);
	return FAIL_HINT(cx, "To compare element by element, use greater(), less() or equal().");
}

/*
 * Whether `tensor` stands for a plain number beside `other`. A tensor of rank 0 does so beside one
 * of higher rank. It also does if it has a dtype that the text of a bare number gives, since that
 * is what an untyped literal or parameter becomes.
 */
static bool
is_weak(const Tensor *tensor, const Tensor *other)
{
	return tensor->shape.rank == 0 &&
		   (other->shape.rank > 0 || tensor->dtype == DT_f64 || dtype_exceeds_f64(tensor->dtype));
}

/* A weak value is rounded to the other's dtype, if that is a narrow float that has room for it. */
static long double
value_beside(const Kernels *kernels, const Tensor *tensor, const Tensor *other)
{
	Element rounded;

	if (is_weak(tensor, other) && dtype_computed_in(other->dtype) == DT_f32 &&
		kernels_cast(kernels, &rounded, other->dtype, tensor->data, tensor->dtype, 1) == 0)
		return element_value(other->dtype, &rounded, 0);
	return element_value(tensor->dtype, tensor->data, 0);
}

bool
single_order(Context *cx, const Tensor *a, const Tensor *b, int *order)
{
	const Kernels *kernels = cx->host->kernels;

	TRY(check_single(cx, a) && check_single(cx, b));
	*order = value_order(value_beside(kernels, a, b), value_beside(kernels, b, a));
	return true;
}

bool
single_order_number(Context *cx, const Tensor *a, const Number *b, int *order)
{
	Element rounded;

	TRY(check_single(cx, a));

	long double value = element_value(a->dtype, a->data, 0);
	int sign = b->negative ? -1 : 1;
	bool is_rounded = dtype_is_float(a->dtype) && !(a->dtype == DT_f64 && b->integer);

	if (is_rounded && number_cast(cx->host->kernels, b, a->dtype, &rounded) == 0)
		*order = value_order(value, element_value(a->dtype, &rounded, 0));
	else if (b->overflow)
		*order = isfinite(value) ? -sign : value_order(value, 0);
	else if (b->beyond)
		*order = value_order(value, b->real);
	else
	{
		*order = value_order(value, sign * (long double) b->whole);
		if (*order == 0 && b->fraction)
			*order = -sign;
	}
	return true;
}
