/* What fitting a model and applying one ask of x. */
#include "core/ops/model/samples.h"

#define PIECE ((size_t) 2048)

bool
check_sample_shape(Context *cx, const Shape *shape)
{
	if (shape->rank == 1 && shape->lengths[0] > 0)
		return true;
	error_set(cx, STATUS_DATA, "x must be a vector with at least one element, not of shape %s",
			  shape_text(shape).text);
	return shape->rank != 1 &&
		   FAIL_HINT(cx, "To treat each element as a feature, use flatten(x). To treat each row of "
						 "a matrix as a sample, use unstack(x).");
}

static __attribute__((noinline)) bool
fail_element(Context *cx, DType dtype, const void *data, size_t first)
{
	size_t i = first;

	while (isfinite(element_value(dtype, data, i)))
		i++;
	error_set(cx, STATUS_DATA, "element %zu of x is %s", i,
			  isnan(element_value(dtype, data, i)) ? "NaN" : "infinite");
	return FAIL_HINT(cx, "Fill in missing values with encode_row(), fill_nan() or nan_to_num().");
}

static __attribute__((noinline)) f64
largest_of_halves(const Context *cx, DType dtype, const void *data, size_t count)
{
	f32 widened[PIECE];

	kernels_cast(cx->host->kernels, widened, DT_f32, data, dtype, count);
	return fitting_kernels(cx)->largest_magnitude[DT_f32](widened, count);
}

bool
check_sample_values(Context *cx, DType dtype, const void *data, size_t count, f64 *largest)
{
	*largest = dtype_is_float(dtype) ? 0 : dtype_highest(dtype) + 1;
	for (size_t done = 0; done < count && dtype_is_float(dtype); done += PIECE)
	{
		const void *piece = (const char *) data + done * dtype_size(dtype);
		size_t length = LESSER(PIECE, count - done);
		f64 own = dtype_is_half(dtype)
					  ? largest_of_halves(cx, dtype, piece, length)
					  : fitting_kernels(cx)->largest_magnitude[dtype](piece, length);

		TRY(own <= DBL_MAX || fail_element(cx, dtype, data, done));
		TRY(done == 0 || context_continue(cx));
		*largest = GREATER(*largest, own);
	}
	return true;
}
