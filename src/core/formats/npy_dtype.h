/* NumPy's spellings of dtypes. */
#pragma once

#include "core/base/dtype.h"

/* A kind and a size in bytes, such as "f4". */
typedef struct NpyTypeCode
{
	char text[3];
} NpyTypeCode;

/* Not for bfloat16, which NumPy lacks. */
NpyTypeCode npy_type_code(DType dtype);

/* What numpy.dtype() makes of a string on 64-bit Unix, or DT_NONE if a tensor cannot hold that. */
DType npy_parse_dtype(const char *text, size_t length, bool *big_endian);

/* For a message: what an array holds whose dtype npy_parse_dtype() refused. */
const char *npy_describe_unsupported(const char *text, size_t length);
