/* Converting elements between dtypes, and the errors that faults become. */
#include "core/base/convert.h"

#include "core/base/element_text.h"

#define PIECE 16384

void
cast_error(Context *cx, unsigned faults, CastMode mode, const char *text, DType dtype)
{
	const char *name = dtype_name(dtype);

	if (mode == CAST_BOUND)
		error_set(cx, STATUS_PARAMETER, "cannot clip a tensor of %s at %s", name, text);
	else if ((faults & FAULT_RANGE) != 0 || mode != CAST_ASSIGN)
		error_set(cx, STATUS_RANGE, "value %s is out of range for %s", text, name);
	else
	{
		error_set(cx, STATUS_DATA, "value %s cannot be stored as %s without loss", text, name);
		error_hint(cx, "To convert it anyway, use astype().");
	}
}

bool
fail_overflow(Context *cx, const char *what, DType dtype)
{
	error_set(cx, STATUS_RANGE, "%s is out of range for %s", what, dtype_name(dtype));
	return FAIL_HINT(cx, "Convert to a wider dtype first, with astype().");
}

bool
convert_elements(Context *cx, void *out, DType to, const void *in, DType from, size_t count,
				 CastMode mode)
{
	const Kernels *kernels = cx->host->kernels;

	ASSERT(to >= 0 && to < DTYPE_COUNT && from >= 0 && from < DTYPE_COUNT);
	if (to == from)
		return context_copy(cx, out, in, count * dtype_size(to));
	for (size_t done = 0; done < count; done += PIECE)
	{
		const char *source = (const char *) in + done * dtype_size(from);
		char *target = (char *) out + done * dtype_size(to);
		size_t piece = LESSER(PIECE, count - done);

		if (done > 0)
			TRY(context_continue(cx));
		if ((kernels_cast(kernels, target, to, source, from, piece) & mode) == 0)
			continue;
		for (size_t i = 0; i < piece; i++, source += dtype_size(from))
		{
			unsigned faults = kernels_cast(kernels, target, to, source, from, 1) & mode;

			if (faults != 0)
			{
				cast_error(cx, faults, mode, element_text(cx->host, from, source).text, to);
				return false;
			}
		}
	}
	return true;
}

bool
tensor_convert(Context *cx, const Tensor *source, DType dtype, CastMode mode, Tensor *result)
{
	Tensor converted = *source;

	if (source->dtype != dtype)
	{
		TRY(tensor_new(cx, dtype, &source->shape, &converted));
		TRY(convert_elements(cx, converted.data, dtype, source->data, source->dtype, source->count,
							 mode));
	}
	*result = converted;
	return true;
}

bool
element_to_f64(Context *cx, DType dtype, const void *element, const char *hint, f64 *result)
{
	long double exact = element_value(dtype, element, 0);

	*result = (f64) exact;
	if (*result == exact || dtype_is_float(dtype))
		return true;
	error_set(cx, STATUS_RANGE, "value %s cannot be held exactly by double precision",
			  element_text(cx->host, dtype, element).text);
	return FAIL_HINT(cx, "%s", hint);
}
