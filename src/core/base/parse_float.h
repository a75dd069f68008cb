/* Correctly rounded decimal to float. These give the number's end, or NULL if there is none. */
#pragma once

#ifdef __cplusplus
extern "C"
{
#endif

	const char *parse_f32(const char *text, const char *end, float *value);
	const char *parse_f64(const char *text, const char *end, double *value);

#ifdef __cplusplus
}
#endif
