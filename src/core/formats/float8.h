/* The 8-bit floating-point formats of model files. float16 holds every value of each exactly. */
#pragma once

#include "core/base/context.h"

typedef enum Float8Format
{
	FLOAT8_NONE,
	FLOAT8_E4M3,	 /* no infinities; NaN has every exponent and mantissa bit set */
	FLOAT8_E5M2,	 /* the upper byte of a float16 */
	FLOAT8_E4M3FNUZ, /* these two have no infinities, and NaN takes the place of -0 */
	FLOAT8_E5M2FNUZ
} Float8Format;

bool float8_widen(Context *cx, Float8Format format, const u8 *in, size_t count, f16 *out);
