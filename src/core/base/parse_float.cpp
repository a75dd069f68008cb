/* fast_float behind a C interface. It needs no C++ run-time library. */
#include "core/base/parse_float.h"

#include <fast_float/fast_float.h>

/* Out of range, the library still stores the infinity or the zero, which is what callers want. */
template <typename T>
static inline const char *
parse(const char *text, const char *end, T *value)
{
	fast_float::from_chars_result result = fast_float::from_chars(text, end, *value);

	return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

__attribute__((flatten)) const char *
parse_f32(const char *text, const char *end, float *value)
{
	return parse(text, end, value);
}

__attribute__((flatten)) const char *
parse_f64(const char *text, const char *end, double *value)
{
	return parse(text, end, value);
}
