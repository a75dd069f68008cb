/* Converting elements between dtypes, and the errors that faults become. */
#pragma once

#include "core/base/tensor.h"

/* Each is the set of faults that it treats as errors. */
typedef enum CastMode
{
	CAST_ROUND = 0, /* floats overflow to infinity, as in arithmetic; integers saturate */
	CAST_EXPLICIT = FAULT_RANGE | FAULT_NAN,
	CAST_ASSIGN = FAULT_RANGE | FAULT_NAN | FAULT_LOSSY,
	CAST_BOUND = FAULT_NAN | FAULT_LOSSY /* a bound of clip(), which may lie out of range */
} CastMode;

/* Sets the error for `value`, printed as `text`, having gone to `dtype` with these faults. */
void cast_error(Context *cx, unsigned faults, CastMode mode, const char *text, DType dtype);

/* The error for a sum, product or difference of integers that does not fit. */
bool fail_overflow(Context *cx, const char *what, DType dtype);

/* The error names the first element that is refused. */
bool convert_elements(Context *cx, void *out, DType to, const void *in, DType from, size_t count,
					  CastMode mode);

/* Gives `source` itself if it has that dtype already. */
bool tensor_convert(Context *cx, const Tensor *source, DType dtype, CastMode mode, Tensor *result);

/* Refuses an integer that float64 would round. `hint` says how else to get it. */
bool element_to_f64(Context *cx, DType dtype, const void *element, const char *hint, f64 *result);
