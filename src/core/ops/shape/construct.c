/* Constant tensors and evenly spaced ones. */
#include "core/ops/shape/construct.h"

#include "core/base/integers.h"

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

/* The values (start + i * step) * unit. The unit is a power of two, and almost always 1. */
typedef struct FloatSteps
{
	f64 start;
	f64 step;
	f64 unit;
} FloatSteps;

static f64
float_step_at(FloatSteps steps, i64 i)
{
	return (steps.start + (f64) i * steps.step) * steps.unit;
}

/* With `floored`, values round down on their way to an integer dtype, as in numpy.linspace. */
static bool
fill_float_steps(Context *cx, FloatSteps steps, bool floored, Tensor *result)
{
	f64 block[BLOCK];

	for (size_t done = 0; done < result->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, result->count - done);

		TRY(context_continue(cx));
		for (size_t i = 0; i < count; i++)
			block[i] = float_step_at(steps, (i64) (done + i));
		for (size_t i = 0; floored && i < count; i++)
			block[i] = floor(block[i]);
		TRY(convert_elements(cx, tensor_at(result, done), result->dtype, block, DT_f64, count,
							 CAST_EXPLICIT));
	}
	return true;
}

/* The values floor((start + i * step) / divisor), exactly. The divisor is from 1 to 2^62. */
typedef struct IntegerSteps
{
	__int128 start;
	__int128 step;
	i64 divisor;
} IntegerSteps;

static bool
fill_integer_steps(Context *cx, IntegerSteps steps, Tensor *result)
{
	__int128 first = floor_quotient(steps.start, steps.divisor);
	__int128 last =
		floor_quotient(steps.start + ((__int128) result->count - 1) * steps.step, steps.divisor);
	__int128 whole_step = floor_quotient(steps.step, steps.divisor);
	i64 step_remainder = (i64) (steps.step - whole_step * steps.divisor);
	i64 remainder = (i64) (steps.start - first * steps.divisor);
	bool is_signed = LESSER(first, last) < 0;
	u64 value = (u64) first;
	u64 block[BLOCK];

	if (result->count > 0 && (LESSER(first, last) < INT64_MIN ||
							  GREATER(first, last) > (is_signed ? (u64) INT64_MAX : UINT64_MAX)))
		return FAIL(cx, STATUS_RANGE, "the range is out of range for %s",
					dtype_name(result->dtype));
	for (size_t done = 0; done < result->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, result->count - done);

		TRY(context_continue(cx));
		for (size_t i = 0; i < count; i++, value += (u64) whole_step)
		{
			block[i] = value;
			remainder += step_remainder;
			if (remainder >= steps.divisor)
			{
				remainder -= steps.divisor;
				value++;
			}
		}
		TRY(convert_elements(cx, tensor_at(result, done), result->dtype, block,
							 is_signed ? DT_i64 : DT_u64, count, CAST_EXPLICIT));
	}
	return true;
}

/* A linspace of integers is exact if its ends have no more binary places than this allows. */
#define FIXED_POINT_ONE ((i64) 1 << 24)

static bool
to_fixed_point(long double value, __int128 *fixed)
{
	long double scaled = value * FIXED_POINT_ONE;

	if (fabsl(value) > 0x1p64 || scaled != floorl(scaled))
		return false;
	*fixed = (__int128) scaled;
	return true;
}

bool
construct_linspace(Context *cx, DType dtype, long double exact_start, long double exact_stop,
				   i32 count, Tensor *result)
{
	f64 start = (f64) exact_start;
	f64 stop = (f64) exact_stop;
	bool floored = !dtype_is_float(dtype) && dtype != DT_b8;
	i64 gaps = count > 1 ? count - 1 : 1;
	__int128 from = 0;
	__int128 to = 0;

	if (!isfinite(start) || !isfinite(stop))
		return FAIL(cx, STATUS_PARAMETER, "the ends of a linspace must be finite");
	TRY(tensor_new(cx, dtype, &(Shape){1, {count}}, result));
	if (floored && to_fixed_point(exact_start, &from) && to_fixed_point(exact_stop, &to))
		return fill_integer_steps(
			cx, (IntegerSteps){from * gaps, to - from, gaps * FIXED_POINT_ONE}, result);
	if (count < 2)
		return fill_float_steps(cx, (FloatSteps){start, 0, 1}, floored, result);

	/* Work in units in which the width does not overflow and the step does not underflow. */
	f64 width = fabs(stop - start);
	f64 unit = isinf(width) ? 2 : width > 0 && width < 0x1p-900 ? 0x1p-100 : 1;
	FloatSteps steps = {start / unit, (stop / unit - start / unit) / (f64) gaps, unit};

	/* The last element is `stop` itself, whatever the steps add up to. */
	Tensor first = *result;
	Tensor last = {.dtype = dtype, .count = 1, .data = tensor_at(result, --first.count)};

	return fill_float_steps(cx, steps, floored, &first) &&
		   fill_float_steps(cx, (FloatSteps){stop, 0, 1}, floored, &last);
}

static __int128
whole_value(const Number *number)
{
	return number->negative ? -(__int128) number->whole : (__int128) number->whole;
}

/* Whether a range of this dtype can count with the number as an integer. */
static bool
counts_as_integer(const Number *number, DType dtype)
{
	return !number->beyond && !number->fraction && (number->integer || !dtype_is_float(dtype));
}

/* The elements that tensor_arange() would give if none were rounded onto the stop. */
typedef struct Range
{
	i64 count;
	bool is_integer;
	IntegerSteps integers;
	FloatSteps floats;
} Range;

static Range
range_of(DType dtype, const Number *start, const Number *stop, const Number *step)
{
	const i64 too_many = (i64) 1 << 62;

	if (counts_as_integer(start, dtype) && counts_as_integer(stop, dtype) &&
		counts_as_integer(step, dtype))
	{
		__int128 behind = whole_value(start) - whole_value(stop);
		__int128 count = -floor_quotient(step->negative ? -behind : behind, step->whole);

		return (Range){.count = (i64) LESSER(GREATER(count, 0), too_many),
					   .is_integer = true,
					   .integers = {whole_value(start), whole_value(step), 1}};
	}

	f64 unit = isinf(stop->real - start->real) ? 2 : 1;
	FloatSteps steps = {start->real / unit, step->real / unit, unit};
	f64 count = ceil((stop->real / unit - steps.start) / steps.step);
	/* The quotient underflows to 0 if the step is far longer than the range. */
	bool starts_before_stop = step->real > 0 ? start->real < stop->real : start->real > stop->real;

	return (Range){.count = starts_before_stop ? (i64) fmin(fmax(count, 1), (f64) too_many) : 0,
				   .floats = steps};
}

/* Whether element `i` is still before the stop when both are rounded to the float dtype. */
static bool
is_before_stop(const Kernels *kernels, const Range *range, i64 i, const Number *stop, bool rising,
			   DType dtype)
{
	Number value = range->is_integer
					   ? number_from_i64((i64) (range->integers.start + i * range->integers.step))
					   : number_from_f64(float_step_at(range->floats, i));
	Element rounded[2];

	/* A stop that is too large for the dtype is beyond every element that fits. */
	if (number_cast(kernels, stop, dtype, &rounded[1]) != 0)
		return true;
	number_cast(kernels, &value, dtype, &rounded[0]);

	long double element = element_value(dtype, &rounded[0], 0);
	long double end = element_value(dtype, &rounded[1], 0);

	return rising ? element < end : element > end;
}

/* The count without the last elements, if rounding put them on the stop. The start always stays. */
static i64
count_before_stop(const Kernels *kernels, const Range *range, const Number *stop, bool rising,
				  DType dtype)
{
	i64 kept = 1;
	i64 most = range->count;

	if (most <= 1 || is_before_stop(kernels, range, most - 1, stop, rising, dtype))
		return most;
	while (kept < most)
	{
		i64 middle = kept + (most - kept) / 2;

		if (is_before_stop(kernels, range, middle, stop, rising, dtype))
			kept = middle + 1;
		else
			most = middle;
	}
	return kept;
}

bool
construct_arange(Context *cx, DType dtype, const Number *start, const Number *stop,
				 const Number *step, Tensor *result)
{
	Shape shape = {0};

	if (!isfinite(start->real) || !isfinite(stop->real) || !isfinite(step->real) || step->real == 0)
		return FAIL(cx, STATUS_PARAMETER,
					"a range needs finite ends and a finite step other than 0");

	Range range = range_of(dtype, start, stop, step);

	/* Integers are exact in an integer dtype, and a count past INT32_MAX is refused as it is. */
	if ((dtype_is_float(dtype) || !range.is_integer) && range.count <= INT32_MAX)
		range.count =
			count_before_stop(cx->host->kernels, &range, stop, step->real > 0, dtype_real(dtype));
	TRY(shape_append(cx, &shape, range.count));
	TRY(tensor_new(cx, dtype, &shape, result));
	return range.is_integer ? fill_integer_steps(cx, range.integers, result)
							: fill_float_steps(cx, range.floats, false, result);
}
