/* Constant tensors and evenly spaced ones. */
#include "core/shapes/construct.h"

#define BLOCK 512

bool
construct_full(Context *cx, DType dtype, const Shape *shape, const Number *value, Tensor *result)
{
	Element element;

	TRY(number_to_fill(cx, value, dtype, true, &element));
	return tensor_filled(cx, dtype, shape, &element, result);
}

bool
construct_eye(Context *cx, DType dtype, i32 n, Tensor *result)
{
	const i64 one = 1;

	TRY(tensor_filled(cx, dtype, &(Shape){2, {n, n}}, &(Element){.as_u64 = 0}, result));
	for (size_t i = 0; i < result->count; i += (size_t) n + 1)
		kernels_cast(cx->host->kernels, tensor_at(result, i), dtype, &one, DT_i64, 1);
	return true;
}

/* start + i * step in float64, converted. With `floored`, integers round down as NumPy's do. */
static bool
fill_steps(Context *cx, f64 start, f64 step, bool floored, Tensor *result)
{
	f64 block[BLOCK];

	for (size_t done = 0; done < result->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, result->count - done);

		TRY(context_continue(cx));
		for (size_t i = 0; i < count; i++)
			block[i] = start + (f64) (i64) (done + i) * step;
		for (size_t i = 0; floored && i < count; i++)
			block[i] = floor(block[i]);
		TRY(convert_elements(cx, tensor_at(result, done), result->dtype, block, DT_f64, count,
							 CAST_EXPLICIT));
	}
	return true;
}

bool
construct_linspace(Context *cx, DType dtype, f64 start, f64 stop, i32 count, Tensor *result)
{
	bool floored = !dtype_is_float(dtype) && dtype != DT_b8;

	if (!isfinite(stop - start))
		return FAIL(cx, STATUS_PARAMETER, "the ends of a linspace must be a finite distance apart");
	TRY(tensor_new(cx, dtype, &(Shape){1, {count}}, result));
	if (count < 2)
		return fill_steps(cx, start, 0, floored, result);

	/* The last element is `stop` itself, whatever the steps add up to. */
	Tensor first = *result;
	Tensor last = {.dtype = dtype, .count = 1, .data = tensor_at(result, --first.count)};

	return fill_steps(cx, start, (stop - start) / (count - 1), floored, &first) &&
		   fill_steps(cx, stop, 0, floored, &last);
}

static bool
is_whole(const Number *number)
{
	return !number->beyond && !number->fraction;
}

static __int128_t
whole_value(const Number *number)
{
	return number->negative ? -(__int128_t) number->whole : (__int128_t) number->whole;
}

/* Exact past 2^53, where float64 steps would not be. */
static bool
arange_whole(Context *cx, DType dtype, __int128_t start, __int128_t stop, __int128_t step,
			 Tensor *result)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the caller refuses a step of 0 */
	__int128_t count = (stop - start + step - (step > 0 ? 1 : -1)) / step;
	Shape shape = {0};
	u64 block[BLOCK];

	TRY(shape_append(cx, &shape, (i64) LESSER(GREATER(count, 0), INT64_MAX)));
	TRY(tensor_new(cx, dtype, &shape, result));

	__int128_t lowest = LESSER(start, start + (count - 1) * step);
	__int128_t highest = GREATER(start, start + (count - 1) * step);

	if (count > 0 && lowest < 0 && (lowest < INT64_MIN || highest > INT64_MAX))
		return FAIL(cx, STATUS_RANGE, "the range is out of range for %s", dtype_name(dtype));
	for (size_t done = 0; done < result->count; done += BLOCK)
	{
		size_t length = LESSER(BLOCK, result->count - done);

		TRY(context_continue(cx));
		for (size_t i = 0; i < length; i++)
			block[i] = (u64) start + (done + i) * (u64) step;
		TRY(convert_elements(cx, tensor_at(result, done), dtype, block,
							 lowest < 0 ? DT_i64 : DT_u64, length, CAST_EXPLICIT));
	}
	return true;
}

bool
construct_arange(Context *cx, DType dtype, const Number *start, const Number *stop,
				 const Number *step, Tensor *result)
{
	Shape shape = {0};

	if (!isfinite(start->real) || !isfinite(stop->real) || !isfinite(step->real) || step->real == 0)
		return FAIL(cx, STATUS_PARAMETER,
					"a range needs finite ends and a finite step other than 0");
	if (!dtype_is_float(dtype) && is_whole(start) && is_whole(stop) && is_whole(step))
		return arange_whole(cx, dtype, whole_value(start), whole_value(stop), whole_value(step),
							result);

	f64 count = ceil((stop->real - start->real) / step->real);

	TRY(shape_append(cx, &shape, (i64) fmin(fmax(count, 0), 0x1p62)));
	TRY(tensor_new(cx, dtype, &shape, result));
	return fill_steps(cx, start->real, step->real, false, result);
}
